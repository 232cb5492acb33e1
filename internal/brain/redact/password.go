package redact

import (
	"encoding/json"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// passwordPatterns are compiled on first use, since hooks start the program on every prompt.
type passwordPatterns struct {
	urlUser, port, label, nextParameter, reference *regexp.Regexp
}

var passwords = sync.OnceValue(func() passwordPatterns {
	const (
		password = `passw(?:or)?d|passphrase|_pass|_pwd`
		other    = `secret|token|api[ _-]?key|access[_-]?key|private[_-]?key|credentials?|_key`
		// Either side of the sign may close a quote or markdown's bold.
		sign = `(?:\\?"|'|\*\*)?(?: *(?:=>|:=|[:=])(?:\*\* )?| is:? )[ \t]*`
	)
	return passwordPatterns{
		urlUser: regexp.MustCompile(`://[^\s:/"\[]*:`),
		port:    regexp.MustCompile(`^\d{1,5}[/?#,;)\]>'|]`),
		label: regexp.MustCompile(`(?i)(?P<flag>--(?:password|passphrase|token|api-key) +)` +
			`|(?P<user>(?:-u|--user)[ =]+[^\s:]+:)` +
			`|(?P<password>` + password + `)(?:` + sign + `|(?: (?:for|to|of|on)(?: [\w.@'-]+){1,3})? (?:is|was):? +)` +
			`|(?:` + other + `)` + sign),
		nextParameter: regexp.MustCompile(`[&;][A-Za-z_][\w.-]*=`),
		reference: regexp.MustCompile(`^(?:` + strings.Join([]string{
			`\$[A-Z_][A-Z0-9_]*`, `\$\{[\w:-]+\}`, `\$?\{\{(?: .*|[\w.]+\}\})?`, `\$\([a-z]+(?: .*|\))?`, // a variable
			`<[A-Za-z _-]+>?`, `\{[a-z_]+\}`, // a blank to fill in
			`(?:env|file|keyring):[\w~/.-]+`,                           // where chief's config says to find it
			`[A-Za-z_.]+(?:\(\)|[(\[]\\?["'][\w-]+(?:\\?["'][)\]]?)?)`, // code
			`https?://.*`, `\[\[[\pL\d ./-]+(?:\]\])?`, `\[[\w -]+\]\(http.*`, // a link
		}, "|") + `)$`),
	}
})

// findURLPasswords finds the password of scheme://user:password@host, escaped or not.
func findURLPasswords(text string) []span {
	var found []span
	c := cursor{text: text}
	done := 0
	for _, at := range passwords().urlUser.FindAllStringIndex(text, -1) {
		start := at[1]
		if at[0] < done {
			continue
		}
		c.moveTo(start)
		rest := text[start:c.wordEnd(start, start+longestQuoted)]
		user := text[at[0]+len("://") : start-1]
		if namesHost(text[:at[0]], user, rest) {
			continue
		}
		length := passwordLength(rest)
		if length > 0 {
			done = start + length
			found = append(found, span{start, done})
		}
	}
	return found
}

// namesHost reports whether what looks like user:rest is host:port/path, or git's host:path.
func namesHost(before, user, rest string) bool {
	if strings.HasPrefix(user, "git@") {
		return true
	}
	isWeb := strings.HasSuffix(before, "http") || strings.HasSuffix(before, "https")
	likeHost := isWeb || user == "localhost" || strings.Contains(user, ".")
	return likeHost && passwords().port.MatchString(rest)
}

// passwordLength finds the @ before the host. The password may hold one, and so may the path or query.
func passwordLength(rest string) int {
	length := 0
	for sign := range occurrences(rest, "@") {
		between := rest[length:sign.start]
		inQuery := strings.Contains(between, "?") && strings.Contains(between, "=")
		if length > 0 && (inQuery || strings.HasSuffix(between, "/") || strings.Contains(between, "://")) {
			break
		}
		length = sign.start
	}
	return length
}

// label is what stands before a value and names it a secret.
type label struct {
	span
	// certain is set for a flag or NAME=, where no prose can stand.
	certain bool
	// password is set where a person chose the value, so it need not look random.
	password bool
	// closing is the quote that was opened in the label, as in -u 'me:.
	closing string
}

func findLabels(text string) []label {
	pattern := passwords().label
	var labels []label
	for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
		has := func(group string) bool { return at[2*pattern.SubexpIndex(group)] >= 0 }
		words := text[at[0]:at[1]]
		l := label{span: span{at[0], at[1]}, password: has("password")}
		isAssignment := strings.HasSuffix(words, "=") && !strings.HasSuffix(words, " =")
		l.certain = has("flag") || has("user") || isAssignment
		quote := strings.IndexAny(words, `'"`)
		if has("user") && quote >= 0 && words[quote-1] == ' ' {
			l.closing = words[quote : quote+1]
		}
		labels = append(labels, l)
	}
	return labels
}

// findNamedSecrets finds the values of assignments, flags and fields, and of "the password is".
func findNamedSecrets(text string) []span {
	var found []span
	c := cursor{text: text}
	done := 0
	for _, l := range findLabels(text) {
		if l.start < done {
			continue
		}
		c.moveTo(l.end)
		value, quoted := c.valueAfter(l)
		if l.isSecret(text[value.start:value.end], quoted) {
			found = append(found, value)
			done = value.end
		}
	}
	return found
}

func (c *cursor) valueAfter(l label) (value span, quoted bool) {
	opening, closing := "", l.closing
	if closing == "" {
		opening, closing = c.quoteAt(l.end)
	}
	start := l.end + len(opening)
	c.moveTo(start)
	if closing != "" {
		end, found := c.quoteEnd(start, closing)
		if found {
			return span{start, end}, true
		}
	}
	// Compact JSON is one endless word, so look far only for a value that is itself long.
	word := c.text[start:c.wordEnd(start, start+longestQuoted)]
	if opening == "" && strings.Contains(c.text[l.start:l.end], `":`) {
		word = bareField(word)
	}
	if isParameter(c.text, l) {
		next := passwords().nextParameter.FindStringIndex(word)
		if next != nil {
			word = word[:next[0]]
		}
	}
	if len(word) >= longestQuoted {
		word = c.text[start:c.wordEnd(start, len(c.text))]
	}
	return span{start, start + len(trimPunctuation(word))}, false
}

// bareField returns the unquoted value of a quoted name, or "" if it is JSON that is not a string.
func bareField(word string) string {
	first := word[:skip(word, 0, func(c byte) bool { return strings.IndexByte(`,}]\`, c) < 0 })]
	if json.Valid([]byte(first)) || strings.HasPrefix(word, "{") || strings.HasPrefix(word, "[") {
		return ""
	}
	return word
}

// isParameter reports whether a label is one of several in a query or a connection string.
func isParameter(text string, l label) bool {
	const longestName = 64
	before := text[max(0, l.start-longestName):l.start]
	name := skipBack(before, len(before), func(c byte) bool { return isWordByte(c) || c == '-' })
	return text[l.end-1] == '=' && name > 0 && strings.IndexByte("?&;", before[name-1]) >= 0
}

func (l label) isSecret(value string, quoted bool) bool {
	length := utf8.RuneCountInString(value)
	if length < 4 || value == Masked || passwords().reference.MatchString(value) {
		return false
	}
	if l.certain {
		return true
	}
	// A form's label, as in "password": "Your password", is no secret.
	if l.password && quoted && !strings.Contains(strings.ToLower(value), "password") {
		return true
	}
	word, _, _ := strings.Cut(value, " ")
	word = strings.TrimSuffix(word, "'s")
	if utf8.RuneCountInString(word) < 6 {
		return false
	}
	return isGibberish(word) || l.password && isUnlikeProse(word)
}

// isUnlikeProse reports whether a word holds more than an English sentence would.
func isUnlikeProse(word string) bool {
	word = strings.Trim(word, "*_~()[]\"'“”‘’.,;:!?…")
	isNumber := !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsDigit(r) })
	if isNumber {
		return word != ""
	}
	return strings.ContainsFunc(word, func(r rune) bool {
		isPlain := r < utf8.RuneSelf && isAlphanumeric(byte(r))
		return !isPlain && !strings.ContainsRune("-'’/.–—…", r)
	})
}
