package quotes

import (
	"sync"

	"chief/internal/brain/prose"
)

// commonTerms are words that anyone writes about any day's work. One of them alone gives nothing away.
var commonTerms = sync.OnceValue(func() map[string]bool {
	return prose.TermsOf(`
		today tomorrow yesterday morning afternoon evening night day week weekend month quarter year time hour minute
		now soon later early late next last first second before after again still already always never often yet until
		one two three four five few more most less all every everything everyone something someone anything nothing
		good bad best better fine great new old big small long short high low right wrong sure ready free busy open
		important possible probably actually really maybe please thanks yes only even well back away around together
		make take give get go come see look find know think want need feel say tell ask answer reply talk call meet
		use try keep let put set start begin finish stop end close wait help work plan check review update follow
		send write read add move change bring leave run show hear pay buy book order schedule remember remind decide
		continue complete prepare consider include happen seem like due overdue
		thing way part place point people person team home note task list item question problem idea reason result
		meeting message mail project decision priority progress deadline business`)
})

func isCommon(word string) bool { return commonTerms()[prose.Term(word)] }
