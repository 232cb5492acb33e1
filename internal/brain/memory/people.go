package memory

import (
	"cmp"
	"slices"
	"strings"

	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// Directory finds people by address or by name.
type Directory struct{ byAddress, byName map[string]string }

// People reads every person's addresses, name and aliases.
func (m Memory) People() (Directory, error) {
	d := Directory{map[string]string{}, map[string]string{}}
	notes, err := m.Subjects(Person)
	for _, n := range notes {
		doc, err := m.Vault.Doc(n.Path)
		if err != nil {
			continue // the index reports it
		}
		props, _ := doc.Properties()
		for _, name := range slices.Concat([]string{vault.Stem(n.Path)}, props["name"], props["aliases"],
			props["email"], props["emails"]) {
			if !strings.Contains(name, "@") {
				claim(d.byName, name, n.Path)
				continue
			}
			for address := range strings.FieldsFuncSeq(name, func(r rune) bool {
				return strings.ContainsRune(" ,;<>", r)
			}) {
				claim(d.byAddress, strings.TrimPrefix(address, "mailto:"), n.Path)
			}
		}
	}
	return d, err
}

// claim leaves a name that two people share to neither.
func claim(names map[string]string, name, p string) {
	if other, taken := names[markdown.Key(name)]; taken && other != p {
		p = ""
	}
	names[markdown.Key(name)] = p
}

// Find returns the path of someone's note, or "".
func (d Directory) Find(name, address string) string {
	name, _, _ = strings.Cut(name, " (") // as in "Jones, Bob (Sales)"
	last, first, _ := strings.Cut(name, ",")
	return cmp.Or(d.byAddress[markdown.Key(address)], d.byName[markdown.Key(name)],
		d.byName[markdown.Key(first+" "+last)])
}
