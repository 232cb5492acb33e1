package clerk

import (
	"errors"
	"testing"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/search"
	"chief/internal/brain/vault/vaulttest"
)

func TestLinksToAsksOutliveAMerge(t *testing.T) {
	o := newOffice(t)
	const closed = "---\nstatus: delivered\n---\nShip it?\n"
	for _, name := range []string{"Wiki (aaaaa)", "Markdown (bbbbb)", "Property (ccccc)", "Unlinked (ddddd)"} {
		o.v.Put("desk/archive/2026-01-05 "+name+".md", closed)
	}
	o.v.Put("log/2026-01-05--laptop.md", "- 09:00 Something\n")
	const note = "---\nsee: \"[[2026-01-05 Property (ccccc)]]\"\n---\n[[2026-01-05 Wiki (aaaaa)|why]]\n" +
		"[how](../desk/archive/2026-01-05%20Markdown%20(bbbbb).md) [[2026-01-05--laptop]]\n"
	o.v.Put("notes/Plan.md", note)
	vaulttest.Check(t, errors.Join(o.MergeOldMonths(t.Context()).Problems...))
	o.v.Want("notes/Plan.md", note)
	if left := o.v.List("desk/archive"); len(left) < 3 || o.v.Exists("desk/archive/2026-01-05 Unlinked (ddddd).md") {
		t.Errorf("the archive holds %q", left)
	}
	searcher := search.Searcher{Vault: o.Vault, Index: o.Memory.Index}
	graph, err := searcher.Links("Plan")
	vaulttest.Check(t, err)
	if len(graph.Links) != 4 {
		t.Fatalf("the links are %+v", graph.Links)
	}
	for _, link := range graph.Links {
		if link.Path == "" || link.Heading != "" {
			t.Errorf("%s no longer leads to its own file", link.Target)
		}
	}

	const merged = "2026-01-05 Unlinked (ddddd)"
	o.v.Put("notes/Late.md", "[[desk/archive/"+merged+"]] [[2026-01-05 Other (eeeee)]]\n")
	graph, err = searcher.Links("Late")
	vaulttest.Check(t, err)
	if to := graph.Links[0]; to.Path != "desk/archive/2026/2026-01.md" || to.Heading != merged ||
		graph.Links[1].Path != "" {
		t.Errorf("the links are %+v", graph.Links)
	}
}

func TestAnAsksTimesOutliveAChangeOfZone(t *testing.T) {
	o := newOffice(t)
	ask := o.ask(Request{})
	until := vaulttest.Start.Add(2 * time.Hour)
	_, _, err := o.Snooze("user", ask.ID, until)
	vaulttest.Check(t, err)
	west := time.FixedZone("west", -8*60*60)
	n, err := desk.ParseNote(inbox, o.v.Get(inbox), west)
	if err != nil || !n.Until.Equal(until) || !n.Created.Equal(vaulttest.Start) {
		t.Errorf("created %s and snoozed until %s (%v)", n.Created, n.Until, err)
	}
	want := time.Date(2027, 1, 4, 11, 0, 0, 0, west)
	for _, written := range []string{
		"2027-01-04T11:00", "2027-01-04T11:00:00", "2027-01-04 11:00", "2027-01-04T19:00Z",
	} {
		n, err := desk.ParseNote(inbox, "---\nuntil: "+written+"\n---\n", west)
		if err != nil || !n.Until.Equal(want) {
			t.Errorf("%s reads as %s (%v)", written, n.Until, err)
		}
	}
}
