package redact

import (
	"crypto/sha512"
	"encoding/base64"
	"slices"
	"strings"
	"testing"
	"time"
)

// keyLines has the shape of a key, and is none.
func keyLines() []string {
	lines := []string{"-----BEGIN RSA PRIVATE KEY-----"}
	for i := range byte(5) {
		sum := sha512.Sum384([]byte{i})
		lines = append(lines, base64.StdEncoding.EncodeToString(sum[:]))
	}
	return append(lines, "q8Zx1w==", "-----END RSA PRIVATE KEY-----")
}

func pem(lines []string, between string) string { return strings.Join(lines, between) }

func TestAPrivateKeyIsMaskedWhole(t *testing.T) {
	lines := keyLines()
	encrypted := slices.Insert(slices.Clone(lines), 1, "Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,0A1B", "")
	shapes := map[string][]string{
		"whole":               lines,
		"with no last line":   lines[:7],
		"cut inside a line":   append(slices.Clone(lines[:3]), lines[3][:9]),
		"with no first lines": lines[2:],
		"encrypted":           encrypted,
		"encrypted and cut":   encrypted[:7],
	}
	margins := []string{
		"\n", "\r\n", "\n> ", "\r\n> > ", "\n- ", "\n  * ", "\n    ", "\n# ", " │\n│ ", `\n`, `\r\n`, `\n\u003e `,
	}
	for name, shape := range shapes {
		for _, between := range margins {
			key := pem(shape, between)
			text := "Here it is:\n" + key + "\n\nThanks\nCall the bank."
			if got := Keys(text); got != "Here it is:\n[secret]\n\nThanks\nCall the bank." {
				t.Errorf("%s, with %q between lines, became %q", name, between, got)
			}
			if got := KeysIn(text); !slices.Equal(got, []string{key}) {
				t.Errorf("%s, with %q between lines, gave %q", name, between, got)
			}
		}
	}
	for _, between := range []string{" ", "<br>", "\n12. ", "\nkey.pem: ", "\\n\" +\n\t\""} {
		if got := Keys(pem(lines, between)); got != Masked {
			t.Errorf("with %q between lines it became %q", between, got)
		}
	}
}

func TestWordsAboutAKeyAreKept(t *testing.T) {
	lines := keyLines()
	sentence := "It starts with " + lines[0] + " and ends with " + lines[7] + ", as usual."
	if got := Keys(sentence); got != sentence {
		t.Errorf("got %q", got)
	}
	text := pem(lines[:3], "\n") + "\nCall the bank\n" + pem(lines, "\n")
	if got := Keys(text); got != "[secret]\nCall the bank\n[secret]" {
		t.Errorf("got %q", got)
	}
}

func TestEveryFormatIsFoundOnce(t *testing.T) {
	dummy := strings.Repeat("aB3", 12)
	keys := []string{
		"xoxb-" + dummy, "AKIA" + strings.Repeat("A1", 8), "eyJ" + dummy + "." + dummy + "." + dummy,
		"123456789:A" + dummy, "SG." + dummy[:12],
	}
	for _, format := range []tokenFormat{tokenFormats[0], tokenFormats[2]} {
		for _, prefix := range format.prefixes {
			keys = append(keys, prefix+dummy)
		}
	}
	for _, key := range keys {
		for _, before := range []string{"", "use ", "x=", "my-", `line\n`} {
			if got := KeysIn(before + key); !slices.Equal(got, []string{key}) {
				t.Errorf("%s gave %q", before+key, got)
			}
		}
	}
	if got := Keys("https://hooks.slack.com/services/T0/B0/abc."); got != "https://hooks.slack.com/services/[secret]." {
		t.Errorf("got %s", got)
	}
}

const ordinaryLine = "- [ ] Ask Dana about the secret task-runner at 10:30, see https://example.com/skills ghost\n"

func repeatTo(size int, text string) string { return strings.Repeat(text, size/len(text)) }

// The limit is far above what it takes, and far below what rescanning at each near miss would.
func TestNearMissesTakeLinearTime(t *testing.T) {
	for _, unit := range []string{
		ordinaryLine, "eyJ-", "sk- ", "1:A", "PRIVATE KEY ", keyLines()[0] + "\n", keyLines()[7] + "\n",
	} {
		text := repeatTo(1<<20, unit)
		start := time.Now()
		keys := KeysIn(text)
		if took := time.Since(start); len(keys) > 0 || took > 20*time.Second {
			t.Errorf("%q gave %d keys in %v", unit, len(keys), took)
		}
	}
}

func BenchmarkKeysIn(b *testing.B) {
	withKey := repeatTo(10<<10, ordinaryLine) + "ghp_" + strings.Repeat("aB3", 12) + "\n" + pem(keyLines(), "\n") + "\n"
	for name, text := range map[string]string{
		"10MB of notes":     repeatTo(10<<20, ordinaryLine),
		"10MB of base64":    repeatTo(10<<20, pem(keyLines()[1:6], "")),
		"10MB of 2000 keys": repeatTo(10<<20, withKey),
		"50MB of 9600 keys": repeatTo(50<<20, withKey),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				KeysIn(text)
			}
		})
	}
}
