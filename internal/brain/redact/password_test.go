package redact

import (
	"encoding/json"
	"strings"
	"testing"
)

// Each of these has %s where a password stands.
var passwordPlaces = []string{
	"mysql://root:%s@host/db",
	"imap://me@example.com:%s@host",
	"see (https://me:%s@example.com/@scope/x?to=a@b.c).",
	"My password is %s",
	"My password is %s. Keep it safe.",
	"The password for the guest wifi is %s, I think",
	"**Password:** %s\nUser: me",
	"export DB_PASSWORD=%s && run",
	"run `PGPASSWORD=%s` first",
	"tool --password %s --verbose",
	"tool --password=%s --verbose",
	"curl -u me:%s example.com",
	"https://example.com/?user=me&password=%s&page=2",
	"Server=db;Password=%s;Port=5",
	"api_key: %s",
}

func hardPasswords() []string {
	all := []string{"pa$$w0rd99", "Tr0ub4dor&3xyz", "$ecret99x", "(Zq7Xk9w", "&Zq7Xk9w", "пароль2024", "Zq7Xk9w!"}
	for _, r := range "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~§€ü密🔑" {
		all = append(all, "Zq7"+string(r)+"Xk9w")
	}
	return all
}

func wantMasked(t *testing.T, text, want string) {
	t.Helper()
	got := All(text)
	if got != want {
		t.Errorf("%s\nbecame %s\n  want %s", text, got, want)
	}
	if All(got) != got {
		t.Errorf("%s changed again, to %s", got, All(got))
	}
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestAPasswordIsMaskedWholeWhateverItHolds(t *testing.T) {
	for _, place := range passwordPlaces {
		for _, password := range hardPasswords() {
			wantMasked(t, strings.Replace(place, "%s", password, 1), strings.Replace(place, "%s", Masked, 1))
		}
	}
	for _, password := range []string{"pass&word", "pässwörd", "секретно", "19840412", "my*secret"} {
		wantMasked(t, "My password is "+password+".", "My password is [secret].")
	}
}

func TestAQuotedPasswordIsMaskedToItsClosingQuote(t *testing.T) {
	for _, place := range []string{
		`PASSWORD="%s" run`, `password = '%s'`, "the password is `%s`.", "the password is “%s”, she said",
		`tool --password '%s' x`, `curl -u 'me:%s' x`, `curl -u "me:%s" x`, `{'password': '%s', 'user': 'me'}`,
	} {
		for _, password := range []string{"correct horse & staple", "it's 4 me", `a\"b c`, "swordfish"} {
			wantMasked(t, strings.Replace(place, "%s", password, 1), strings.Replace(place, "%s", Masked, 1))
		}
	}
}

func TestMaskingKeepsJSONValid(t *testing.T) {
	for _, password := range hardPasswords() {
		fields := func(password string) string {
			return asJSON(t, map[string]string{"password": password, "user": "me@example.com"})
		}
		wantMasked(t, fields(password), fields(Masked))
		wantMasked(t, asJSON(t, fields(password)), asJSON(t, fields(Masked)))
		for _, place := range passwordPlaces {
			line := strings.Replace(place, "%s", password, 1)
			got := All(asJSON(t, []string{line, line + "\nnext line", "me@example.com"}))
			var lines []string
			err := json.Unmarshal([]byte(got), &lines)
			if err != nil || len(lines) != 3 || !strings.HasSuffix(lines[1], "\nnext line") {
				t.Errorf("%s broke the JSON: %s", line, got)
			}
			if strings.Contains(got, "Xk9w") || strings.Contains(got, "3xyz") {
				t.Errorf("%s became %s", line, got)
			}
		}
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		"The password is required, and the token is read/write.",
		"The password is **important**!",
		"The password is wrong—again. The password was Annie’s idea.",
		"Password: (optional)",
		"The secret is AT&T's pricing. The secret to good bread is 24-hour proofing.",
		"The secret is 毎日少しずつ続けることです",
		"Password: [[Bank accounts]]",
		"Token: https://example.com/settings/tokens/2",
		"PASSWORD=$DB_PASSWORD TOKEN=${TOKEN} --password <your-password>",
		"GH_TOKEN: ${{ github.token }}",
		`password = "keyring:dav"`,
		`token = os.Getenv("API_TOKEN")`,
		"http://localhost:3000/@me and http://[::1]:80/a@b and git+ssh://git@example.com:me/x.git@main",
		`{"url":"http://example.com:80","mail":"me@example.com"}`,
		`{"token":null,"a1":{"secret":{"b2":1}},"password":12345678,"hint":"password:","c3":"token=","d4":"abc123"}`,
		`{"password":"Your password","token":"The token that each request carries"}`,
	} {
		wantMasked(t, text, text)
	}
}

func TestOneLongLine(t *testing.T) {
	wantMasked(t, "token="+repeatTo(5000, "aB3")+" next", "token=[secret] next")
	compact := repeatTo(200<<10, `{"token":null},`)
	if All(compact) != compact {
		t.Error("compact JSON with no secret was changed")
	}
}

func FuzzJSONStaysValid(f *testing.F) {
	for _, place := range passwordPlaces {
		f.Add("password", strings.Replace(place, "%s", `a"b\1c'd`, 1))
	}
	f.Add("key", pem(keyLines(), "\n")[:150])
	f.Add("key", pem(keyLines(), "\n")[150:])
	f.Add("key", "&"+pem(keyLines()[3:], "\n"))
	f.Fuzz(func(t *testing.T, name, value string) {
		text := asJSON(t, []any{map[string]string{name: value}, value, name, map[string]int{value: 1}})
		if got := All(text); !json.Valid([]byte(got)) {
			t.Errorf("%s became %s", text, got)
		}
	})
}
