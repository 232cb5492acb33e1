package prose

import (
	"fmt"
	"strings"
	"sync"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

var stopWords = sync.OnceValue(func() map[string]bool {
	words := strings.Fields(`a an the this that these those some any each such other
		i me my mine myself we us our ours ourselves you your yours yourself he him his himself she her hers herself
		it its itself they them their theirs themselves s t d m ll re ve
		what which who whom whose when where why how
		am is are was were be been being have has had having do does did doing done
		will would shall should can could might must don didn doesn isn aren wasn weren
		hasn haven hadn wouldn couldn shouldn
		and or but if because as so than then nor not no
		of at by for with about into through during to from in on off up out over there here
		too very just also both many much`)
	set := make(map[string]bool, len(words))
	for _, w := range words {
		set[w] = true
	}
	return set
})

// IsStop reports whether a word is too common to say what a text is about.
func IsStop(word string) bool { return stopWords()[word] }

// A question asks "did we meet" of a note that says "met", which no stemmer joins.
// Forms with a second common meaning, such as left and saw, are left out.
var irregular = sync.OnceValue(func() map[string]string {
	forms := map[string]string{}
	for group := range strings.FieldsSeq(`
		begin:began,begun become:became break:broke,broken bring:brought build:built buy:bought catch:caught
		choose:chose,chosen come:came deal:dealt draw:drew,drawn drink:drank drive:drove,driven eat:ate,eaten
		fall:fell,fallen feed:fed feel:felt fight:fought find:found fly:flew,flown forget:forgot,forgotten
		freeze:froze,frozen get:got,gotten give:gave,given go:went,gone,goes grow:grew,grown hear:heard
		hide:hid,hidden hold:held keep:kept know:knew,known lead:led learn:learnt lend:lent lose:lost make:made
		mean:meant meet:met pay:paid ride:rode,ridden run:ran say:said see:seen seek:sought sell:sold send:sent
		shoot:shot show:shown sing:sang,sung sit:sat sleep:slept speak:spoke,spoken spend:spent stand:stood
		steal:stole,stolen swim:swam take:took,taken teach:taught tell:told think:thought throw:threw,thrown
		understand:understood wake:woke wear:wore,worn win:won write:wrote,written die:dying lie:lying tie:tying
		child:children man:men woman:women foot:feet tooth:teeth wife:wives`) {
		base, others, _ := strings.Cut(group, ":")
		for form := range strings.SplitSeq(others, ",") {
			forms[form] = base
		}
	}
	return forms
})

// Term returns what a word is indexed under: the same for its inflections.
func Term(word string) string {
	if base := irregular()[word]; base != "" {
		word = base
	}
	if word == "decision" || word == "decisions" { // the stemmer misses the one that matters most here
		word = "decide"
	}
	if len(word) < 3 || word[len(word)-1] < 'a' || word[len(word)-1] > 'z' {
		return word
	}
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}

// Initials returns the start of a word's Term, without the cost of working it out.
func Initials(word string) string {
	if base := irregular()[word]; base != "" {
		word = base
	}
	return word[:min(2, len(word))]
}

// Count puts a number before a noun, as in "1 task" and "2 tasks".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
