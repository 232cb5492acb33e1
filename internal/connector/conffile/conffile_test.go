package conffile

import (
	"encoding/json"
	"testing"
)

func TestRemovingATableGivesBackTheFile(t *testing.T) {
	type values struct {
		Text string `toml:"text"`
	}
	key := []string{"projects", `~/it's "a.b"`}
	for _, text := range []string{
		"", "a = 1", "a = 1\n", "\ufeffa = 1\r\n\r\n", "[projects.other]\nx = '''\n[y]\n'''\n# end\n",
	} {
		added, err := SetTable(text, key, values{"one"})
		if err == nil {
			added, err = SetTable(added, key, values{"two\nlines"})
		}
		read, readErr := Decode[struct{ Projects map[string]values }](added)
		if err != nil || readErr != nil || read.Projects[key[1]].Text != "two\nlines" {
			t.Fatalf("%q became %q: %v, %v", text, added, err, readErr)
		}
		if back, err := RemoveTable(added, key); back != text || err != nil {
			t.Errorf("%q came back as %q: %v", text, back, err)
		}
	}
}

func TestRemovingATableTakesItsWholeValuesAndSubtables(t *testing.T) {
	got, err := RemoveTable("[a.b]\nx = [\n  1,\n]\n\n[a.b.env]\ny = 2\n\n# Mine\n[a.bc]\n", []string{"a", "b"})
	if want := "\n# Mine\n[a.bc]\n"; got != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestRemovingAnItemGivesBackTheFile(t *testing.T) {
	path := []string{"hooks", "Stop"}
	for _, text := range []string{
		"{}", "\ufeff{\r\n    \"a\": 1.0\r\n}\r\n", `{"hooks":{"Stop":[]}}`, `{"hooks":{}}`,
		"{\n  // mine\n  \"a\": [1]\n}\n",
	} {
		j, err := ParseJSON(text)
		if err != nil {
			t.Fatal(err)
		}
		depth := j.Depth(path)
		if err := j.Append(path, json.RawMessage(`{"x":[1]}`)); err != nil || string(j.Get(path...)) != `[{"x":[1]}]` {
			t.Fatalf("%q became %q: %v", text, j, err)
		}
		j.Remove(append(path, "0"), depth)
		if j.String() != text {
			t.Errorf("%q came back as %q", text, j)
		}
	}
}
