package markdown

import "testing"

func FuzzLinks(f *testing.F) {
	f.Add("---\nup: \"[[a]]\"\n---\n![[b#c|d]] [e](<f g.md> \"t\") `[[no]]` %% [[no]] %% #tag")
	f.Fuzz(func(t *testing.T, text string) {
		doc := Parse(text)
		props, _ := doc.Properties()
		doc.Tags(props)
		for _, ref := range doc.Refs(props) {
			if ref.Line < 1 || ref.Line > len(doc.Lines) {
				t.Errorf("%+v is on no line", ref)
			}
		}
	})
}
