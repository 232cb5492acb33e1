package e2e

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"chief/internal/testkit/machine"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/creack/pty"
)

// withPage starts the daemon, and returns a sign-in link.
func (u *user) withPage(config string) (link string) {
	u.configure("[web]\nlisten = '" + freePort(u.t) + "'\n" + config)
	u.start(binary, "daemon")
	eventually(u.t, "the page is served", func() bool {
		out, _ := u.command(binary, "web").CombinedOutput()
		link = strings.TrimSpace(string(out))
		return strings.HasPrefix(link, "http")
	})
	return link
}

// untilConfigIsRead changes the config, and waits for the daemon to say that it has read it.
func (u *user) untilConfigIsRead(change func()) {
	u.t.Helper()
	log := chiefJSON[status](u, "status").DaemonLog
	reads := func() int { return strings.Count(string(must(os.ReadFile(log))), "read the changed config") }
	before := reads()
	change()
	eventually(u.t, "the daemon reads its config", func() bool { return reads() > before })
}

type browser struct {
	t    *testing.T
	ctx  context.Context
	base string
}

func openBrowser(t *testing.T, link string, width, height int64) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(machine.Tool(t, "chromium")),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.WSURLReadTimeout(time.Minute))
	ctx, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stopTab := chromedp.NewContext(ctx)
	ctx, cancel := context.WithTimeout(ctx, 4*time.Minute)
	t.Cleanup(func() { cancel(); stopTab(); stopBrowser() })
	base, _, _ := strings.Cut(link, "/signin")
	b := browser{t, ctx, base}
	b.do(chromedp.EmulateViewport(width, height, chromedp.EmulateScale(2)), chromedp.Navigate(link))
	return b
}

func (b browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	check(b.t, chromedp.Do(b.ctx, actions...))
}

func (b browser) eval(script string) (text string) {
	text, _ = chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+script+")")) // it fails during a navigation
	return text
}

func (b browser) shows(text string, wanted bool) {
	b.t.Helper()
	eventually(b.t, fmt.Sprintf("the page shows %q: %v", text, wanted), func() bool {
		shown := b.eval("document.body.innerText")
		return shown != "" && strings.Contains(shown, text) == wanted
	})
}

func (b browser) tap(tag, text string) {
	b.t.Helper()
	at := fmt.Sprintf("(//%s[contains(., %q)])[1]", tag, text)
	eventually(b.t, text+" can be tapped", func() bool {
		// page.js refuses a tap just after the list has moved.
		const isStill = "(!shifted || performance.now() - shifted >= 500)"
		return b.eval(fmt.Sprintf("!!document.evaluate(%q, document).iterateNext() && %s", at, isStill)) == "true"
	})
	b.eval(fmt.Sprintf("document.evaluate(%q, document).iterateNext().scrollIntoView({block: 'center'})", at))
	b.do(chromedp.Click(at))
}

// look checks that each view fits the screen and names its controls. With SHOTS set to a folder, it saves pictures.
func (b browser) look(name string, paths ...string) {
	for _, p := range paths {
		b.do(chromedp.Navigate(b.base + p))
		b.eval("document.querySelector('details')?.setAttribute('open', '')")
		if got := b.eval(`[document.documentElement.scrollWidth <= innerWidth, document.querySelector("h1").innerText != "This cannot be shown",
			[...document.querySelectorAll("button, textarea, select, input[type=search]")].every(e => e.ariaLabel || e.textContent.trim())]`); got != "true,true,true" {
			b.t.Errorf("%s fits, is shown and is labelled: %s", p, got)
		}
		if dir := os.Getenv("SHOTS"); dir != "" {
			picture := must(chromedp.Run(b.ctx, chromedp.CaptureScreenshot()))
			view, _, _ := strings.Cut(p[1:], "?")
			check(b.t, os.WriteFile(filepath.Join(dir, name+"-"+cmp.Or(view, "inbox")+".png"), picture, 0o644))
		}
	}
}

var views = []string{"/", "/today", "/fleet", "/changes", "/routines", "/search"}

func TestThePageInChromium(t *testing.T) {
	t.Parallel()
	for name, size := range map[string][2]int64{"phone": {390, 844}, "desktop": {1200, 800}} {
		t.Run(name, func(t *testing.T) {
			d := withTmux(t)
			u := d.user
			b := openBrowser(t, u.withPage(""), size[0], size[1])
			b.look(name+"-empty", views...)
			b.do(chromedp.Navigate(b.base))
			const script = "<img src=x onerror=\"document.title='ran'\"><script>document.title='ran'</script>"
			first := chiefJSON[ask](u, "ask", "Keep the old format?", "--option", "Drop it=Drop the old format",
				"--option", "Keep it")
			second, third := chiefJSON[ask](u, "ask", "Second "+script, "--fact", "Subject="+script, "--option",
				"Go="+script), chiefJSON[ask](u, "ask", "Third?")
			b.shows("Third?", true)
			b.shows("Subject: "+script, true)
			b.do(chromedp.SendKeys("[data-key="+third.ID+"] textarea", "half typed"))
			b.tap("button", "sends Drop the old format")
			b.shows("Drop the old format · recorded", true)
			if got := chiefJSON[ask](u, "show", first.ID); !strings.HasPrefix(got.Path, "desk/archive/") ||
				got.Answer != "Drop the old format" {
				t.Errorf("the ask is %+v", got)
			}
			u.chief("answer", second.ID, "--reply", "elsewhere")
			b.shows("Subject: ", false)
			b.tap("button", "Send")
			b.shows("half typed · recorded", true)
			b.do(chromedp.SendKeys(".capture textarea", "Buy flour\t\t\r")) // by keyboard alone
			b.shows("Added: Buy flour", true)

			b.tap("a", "Changes")
			b.tap("summary", "Add task: Buy flour")
			b.shows("+- [ ] Buy flour", true)
			b.tap("button", "Undo")
			b.shows("Undo: Add task", true)
			wantNotIn(t, u.read("todos.md"), "flour")

			u.write("notes/Ovens.md", "See [[Pricing#Tiers|the tiers]]. %% unseen %%\n\n"+script+
				"\n\n![x](https://example.com/x.png) [y](javascript:alert(1))\n")
			u.write("notes/deep/Pricing.md", "# Pricing\n\n## Tiers\n\nAt ==most== `==three==`. ^limit\n\n"+
				"- [x] Three\n\n| Plan | Price |\n|---|--:|\n| Small | 9 |\n")
			b.do(chromedp.Navigate(b.base + "/search?q=ovens"))
			b.shows("notes/Ovens.md", true)
			b.tap("a", "Ovens")
			b.shows("<script>document.title", true)
			if got := b.eval(`[document.title, document.querySelectorAll("main img, main script, [href^=javascript]").length, document.body.innerText.includes("unseen")]`); got != "Ovens · chief,0,false" {
				t.Errorf("the note's title, live elements and comment are %s", got)
			}
			b.tap("a", "the tiers")
			b.shows("LINKED FROM\nOvens", true)
			b.shows("At most ==three==.\n", true)

			u.untilConfigIsRead(func() { u.withModel(hello) })
			u.write("routines/report.md", "---\nschedule: 0 7 1 1 *\noutput: report.md\n---\nWrite it.")
			u.chief("routine", "run", "report")
			u.chief("routine", "run", "report", "--now", time.Now().AddDate(0, 0, -3).Format(time.RFC3339))
			today := time.Now().UTC().Format("20060102")
			u.untilConfigIsRead(func() {
				u.withCalendar("work", vevent("a", strings.ReplaceAll(withDana, "20990105", today)),
					vevent("b", "SUMMARY:Stand-up|DTSTART:"+today+"T103000Z|DURATION:PT15M"))
			})
			d.showing("API DIRECTOR", "claude-permission-bash")
			u.chief("brief")
			listening(t, strings.TrimPrefix(b.base, "http://"))
			b.do(chromedp.Navigate(b.base + "/fleet"))
			b.shows("API DIRECTOR", true)
			b.tap("button", "pulse")
			b.shows("need you: 1", true)
			scheme := map[string]string{"phone": "dark", "desktop": "light"}[name]
			must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
			}))
			b.look(name, append(views[:5:5], "/search?q=tiers", "/note?path=notes/deep/Pricing.md")...)
			b.do(chromedp.Navigate(b.base + "/today"))
			b.shows("clashes with Stand-up", true)
			b.do(chromedp.Navigate(b.base + "/routines"))
			b.tap("summary", "report")
			b.shows("output: ok report.md", true)
			u.chief("web", "--revoke")
			b.shows("Run “chief web”", true)
		})
	}
}

func TestThePageRefusesAllButItsOwner(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	a := chiefJSON[ask](u, "ask", "Private question?", "--option", "Yes")
	link := u.withPage("url = 'https://laptop.example.net'")
	base := "http://" +
		regexp.MustCompile(`listen = '(.*)'`).FindStringSubmatch(string(must(os.ReadFile(u.home +
			"/.config/chief/config.toml"))))[1]
	var cookie string
	send := func(want int, path, form string, headers ...string) string {
		t.Helper()
		r := must(http.NewRequest(map[bool]string{true: "GET", false: "POST"}[form == ""], base+path,
			strings.NewReader(form)))
		for _, h := range append([]string{
			"Content-Type: application/x-www-form-urlencoded", "Cookie: " + cookie,
		}, headers...) {
			key, value, _ := strings.Cut(h, ": ")
			r.Header.Set(key, value)
		}
		r.Host = cmp.Or(r.Header.Get("Host"), r.Host)
		response, err := http.DefaultTransport.RoundTrip(r)
		check(t, err)
		defer response.Body.Close() //nolint:errcheck // only read
		body := string(must(io.ReadAll(response.Body)))
		if response.StatusCode != want || want >= 400 && strings.Contains(body, "Private") ||
			!strings.HasPrefix(response.Header.Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s %v gave %s: %.200s", path, headers, response.Status, body)
		}
		return response.Header.Get("Set-Cookie") + body
	}
	signIn := strings.TrimPrefix(link, "https://laptop.example.net")
	set := send(303, signIn, "", "Host: laptop.example.net")
	wantIn(t, set, "HttpOnly; Secure; SameSite=Lax")
	send(401, signIn, "")
	cookie, _, _ = strings.Cut(set, ";")
	answer := "id=" + a.ID + "&option=1&revision=" +
		regexp.MustCompile(`name="revision" value="(\w+)"`).FindStringSubmatch(send(200, "/", ""))[1]
	for header, status := range map[string]int{
		"Cookie: ": 401, "Cookie: " + cookie + "x": 401, "Host: other.example": 421,
		"Origin: http://other.example": 403, "Origin: null": 403, "Sec-Fetch-Site: same-site": 403,
	} {
		for _, view := range append(views, "/note?path="+url.QueryEscape(a.Path), "/go?to=todos") {
			send(status, view, "", header)
		}
		for _, action := range []string{"/answer", "/snooze", "/capture", "/undo", "/pulse"} {
			send(status, action, answer+"&text=x&until=1h", header)
		}
	}
	check(t, os.WriteFile(u.home+"/outside.md", []byte("Private"), 0o600))
	check(t, os.Symlink(u.home+"/outside.md", u.path("link.md")))
	u.write(".hidden/note.md", "Private")
	for _, p := range []string{
		"../outside.md", u.home + "/outside.md", "link.md", ".hidden/note.md", "notes/../.hidden/note.md",
	} {
		send(404, "/note?path="+p, "")
		send(404, "/go?to="+p, "")
		send(404, "/go?from="+p, "")
	}
	send(413, "/capture", "text="+strings.Repeat("x", 300<<10))
	send(409, "/answer", answer+"stale")
	if u.onlyAsk().Status != "pending" || strings.Contains(u.chief("log"), "on the web") {
		t.Fatal("something was changed")
	}
	send(303, "/answer", answer, "Host: laptop.example.net", "Origin: https://laptop.example.net")
	u.wantNoAsk()
}

func TestTheDemoEndsOnThePage(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	cmd := u.command(binary, "demo")
	terminal, err := pty.Start(cmd)
	check(t, err)
	t.Cleanup(func() { _, _ = cmd.Process.Signal(os.Interrupt), cmd.Wait() })
	out := &output{}
	go io.Copy(out, terminal) //nolint:errcheck // it ends with the demo
	eventually(t, "it prints a link", func() bool { return strings.Contains(out.String(), "Ctrl-C") })
	b := openBrowser(t, regexp.MustCompile(`http://\S+`).FindString(out.String()), 390, 844)
	b.look("demo", views...)
	b.do(chromedp.Navigate(b.base))
	b.tap("button", "Group her shops")
	b.shows("Delivered: recorded for billing", true)
}
