package prose

import "slices"

// Terms is the set of terms in a text, without its stop words.
type Terms map[string]bool

// TermsOf also leaves out the given words, in any of their forms.
func TermsOf(text string, except ...string) Terms {
	terms := Terms{}
	for w := range Words(text) {
		if term := Term(w.Text); !IsStop(w.Text) && !slices.Contains(except, term) && !slices.Contains(except, w.Text) {
			terms[term] = true
		}
	}
	return terms
}

// ShareIn is the share of these terms that the others have, from 0 to 1.
func (t Terms) ShareIn(others Terms) float64 {
	shared := 0
	for term := range t {
		if others[term] {
			shared++
		}
	}
	return float64(shared) / float64(max(1, len(t)))
}
