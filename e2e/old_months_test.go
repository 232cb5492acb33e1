package e2e

import (
	"fmt"
	"os"
	"regexp"
	"testing"
)

func TestOldMonthsAreMergedAndStillFound(t *testing.T) {
	t.Parallel()
	u, server, _ := twoMachines(t)
	u.chief("person", "Dana Example", "--new")
	var first ask
	for i := range 25 {
		first = chiefJSON[ask](u, "ask", fmt.Sprintf("Does Dana Example get oven %d?", i), "--option", "Yes",
			in2099(5, "09:00"))
		note := u.read(first.Path)
		u.chief("answer", first.ID, "--reply", "The `rye` one\n```\ncode\n```", in2099(5, "09:00"))
		u.write("stale.txt", note)
	}
	before := u.chief("show", first.ID, "--json")
	u.chief("sync")
	const april = "--now=2099-04-01T09:00:00Z"
	u.chief("tick", april)
	server.chief("sync")
	if len(server.list("desk/archive")) != 1 || server.has("log/2099-01-05--laptop.md") {
		t.Fatalf("the archive holds %v", server.list("desk/archive"))
	}
	wantIn(t, server.read("log/2099-01--laptop.md"), "## 2099-01-05", "Answer "+first.ID)
	path := regexp.MustCompile(`"path": .*`)
	if after := u.chief("show", first.ID, "--json"); path.ReplaceAllString(after, "") != path.ReplaceAllString(before,
		"") {
		t.Errorf("the ask was\n%s\nand is\n%s", before, after)
	}
	wantIn(t, u.chief("search", "rye", april), "desk/archive/2099/2099-01.md")
	wantIn(t, u.chief("person", "Dana", april), "get oven")
	check(t, os.Rename(u.path("stale.txt"), u.path(first.Path)))
	u.chief("tick", april)
	u.wantNoAsk()
}
