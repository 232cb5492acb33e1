package notice

import "testing"

func TestOnlyWorkOnATaskIsProgress(t *testing.T) {
	for passage, want := range map[string]bool{
		"Drafted half of the revised board deck":       true,
		"Lunch was late. Working on the board deck":    true,
		"Board deck still not started":                 false,
		"Haven't touched the board deck":               false,
		"Focus: the revised board deck":                false,
		"Need to get the board deck finished":          false,
		"Finished the invoices. Board deck is for Tue": false,
	} {
		if reportsWork(passage, "Revised board deck") != want {
			t.Errorf("%q: want %v", passage, want)
		}
	}
}
