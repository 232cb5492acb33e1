// Package redact hides the credentials in a text.
package redact

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// Masked stands in for a secret.
const Masked = "[secret]"

// A pattern's group is the secret. A vague one counts only if that is gibberish.
type pattern struct {
	*regexp.Regexp
	vague bool
}

// The first few patterns are services' own formats, which nothing else looks like.
const unmistakable = 6

var patterns = sync.OnceValue(func() []pattern {
	const names = `(?:passw(?:or)?d|passphrase|secret|token|api[ _-]?key|access[_-]?key|private[_-]?key|credentials?|_pass|_pwd|_key)`
	return []pattern{
		{Regexp: regexp.MustCompile(`(?s)(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:[\w\s+/=:,\\-]*?-----END [A-Z ]*-----|(?:\s+[\w+/=]{20,})+))`)},
		{Regexp: regexp.MustCompile(`\b((?:sk-(?:ant-|proj-)|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|AIza|ya29\.|SG\.)[\w.-]{12,})`)},
		{Regexp: regexp.MustCompile(`\b((?:sk-|npm_|hf_|ntn_|secret_|gsk_|xai-|pypi-|dop_v1_|lin_api_)[\w-]{20,})`), vague: true},
		{Regexp: regexp.MustCompile(`\b((?:AKIA|ASIA)[A-Z0-9]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`)},
		{Regexp: regexp.MustCompile(`(\d{8,10}:A[\w-]{34,})`)},
		{Regexp: regexp.MustCompile(`hooks\.slack\.com/services/([\w/]+)`)},
		{Regexp: regexp.MustCompile(`://[^\s:/@]*:([\w.~+=!@%^*-]+)@`)},
		{Regexp: regexp.MustCompile(`\b(?:Bearer|Basic) +([\w.~+/=-]{16,})`), vague: true},
		{Regexp: regexp.MustCompile(`(?i)(?:` + names + `=|--(?:password|token|api-key) |(?:-u|--user) +[^\s:]+:)["']?([\w.~+/=!@#%^*-]{4,})`)},
		{Regexp: regexp.MustCompile(`(?i)` + names + `["']?(?: *[:=]| is) *["'` + "`" + `]?([\w.~+/=!@#%^*-]{6,})`), vague: true},
	}
})

// Keys hides only what is certainly a credential, so it is safe on the user's own words.
func Keys(text string) string { return mask(text, patterns()[:unmistakable]) }

// All hides whatever looks like one, as before text goes to a model.
func All(text string) string { return mask(text, patterns()) }

// KeysIn lists what Keys would hide.
func KeysIn(text string) (keys []string) {
	for _, p := range patterns()[:unmistakable] {
		for _, found := range p.FindAllStringSubmatch(text, -1) {
			if !p.vague || isGibberish(found[1]) {
				keys = append(keys, found[1])
			}
		}
	}
	return keys
}

var commandPatterns = sync.OnceValue(func() (all []pattern) {
	const value = `("[^"]*"|'[^']*'|\S+)`
	for _, source := range []string{
		`\b[A-Za-z_]\w*=` + value,
		`\s-[pa] ?([^\s/~.-]\S*)`,
		`(?i)\s--?[\w-]*(?:pass|token|secret|key|auth)[\w-]*[= ]` + value,
		`(?:-H|--header|-d|--data[\w-]*) ` + value,
		`://[^\s/?]+[/?]([^\s"']+)`,
	} {
		all = append(all, pattern{Regexp: regexp.MustCompile(source)})
	}
	return all
})

// Command hides every part of a command line where a credential can stand, whatever it looks like.
func Command(line string) string { return mask(All(line), commandPatterns()) }

func mask(text string, patterns []pattern) string {
	for _, p := range patterns {
		var out strings.Builder
		done := 0
		for _, at := range p.FindAllStringSubmatchIndex(text, -1) {
			if found := text[at[2]:at[3]]; found != Masked && (!p.vague || isGibberish(found)) {
				out.WriteString(text[done:at[2]] + Masked)
				done = at[3]
			}
		}
		if done > 0 {
			text = out.String() + text[done:]
		}
	}
	return text
}

// isGibberish tells "hunter22" from the "short-lived" in "the token is short-lived".
func isGibberish(word string) bool {
	word = strings.TrimRight(word, ".!?;:)")
	capitals := 0
	for _, r := range word {
		if unicode.IsUpper(r) {
			capitals++
		}
	}
	mixedCase := capitals > 2 && strings.ContainsFunc(word, unicode.IsLower)
	return mixedCase || len(word) >= 24 || strings.ContainsAny(word, "0123456789!@#%^") && strings.ContainsFunc(word, unicode.IsLetter)
}
