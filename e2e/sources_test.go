package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"chief/internal/testkit/machine"
	"chief/internal/testkit/scripted"
)

func vevent(uid, lines string) string {
	return strings.ReplaceAll("BEGIN:VEVENT|UID:"+uid+"|DTSTAMP:20260101T000000Z|"+lines+"|END:VEVENT|", "|", "\r\n")
}

func vcalendar(events ...string) string {
	return "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:test\r\n" + strings.Join(events, "") + "END:VCALENDAR\r\n"
}

func (u *user) withCalendar(name string, events ...string) {
	check(u.t, os.WriteFile(filepath.Join(u.home, name+".ics"), []byte(vcalendar(events...)), 0o600))
	u.chief("connect", "calendar", name, name+".ics")
}

const withDana = "SUMMARY:Pilot ![x](https://example.com/x.png)|DTSTART:20990105T100000Z|DTEND:20990105T110000Z|" +
	"ATTENDEE;CN=D:mailto:dana@example.com"

func TestCalDAVAndAFeedMakeOneAgenda(t *testing.T) {
	t.Parallel()
	u, address := withVault(t), freePort(t)
	check(t, os.WriteFile(u.home+"/users", []byte("me:dummy-password\n"), 0o600))
	server := u.start(machine.Tool(t, "radicale"), "--config", "", "--hosts", address, "--storage-filesystem-folder",
		u.home+"/dav",
		"--auth-type", "htpasswd", "--auth-htpasswd-filename", u.home+"/users", "--auth-htpasswd-encryption", "plain",
		"--auth-delay", "0")
	listening(t, address)
	for _, step := range [][3]string{
		{"MKCALENDAR", "", ""}, {"PUT", "a.ics", vcalendar(vevent("a", withDana))},
		{"PUT", "b.ics",
			vcalendar(vevent("b", "SUMMARY:Standup|DTSTART:20981201T090000Z|DURATION:PT15M|RRULE:FREQ=DAILY"),
				vevent("b", "SUMMARY:Standup|RECURRENCE-ID:20990105T090000Z|DTSTART:20990105T103000Z|DURATION:PT15M"))},
	} {
		r := must(http.NewRequest(step[0], "http://me:dummy-password@"+address+"/me/work/"+step[1],
			strings.NewReader(step[2])))
		response, err := http.DefaultClient.Do(r)
		check(t, err)
		if response.Body.Close() != nil || response.StatusCode != http.StatusCreated {
			t.Fatalf("%s gave %s", step[0], response.Status)
		}
	}
	wantIn(t, u.fails("connect", "calendar", "work", "http://"+address, "--caldav", "--user", "me", "--password",
		"wrong"), "401", "nothing was saved")
	u.chief("connect", "calendar", "work", "http://"+address, "--caldav", "--user", "me", "--password",
		"dummy-password")
	u.withCalendar("home", vevent("a", withDana),
		vevent("c", "SUMMARY:Trip|DTSTART;VALUE=DATE:20990104|DTEND;VALUE=DATE:20990107"))
	u.chief("person", "Dana Example", "--email", "dana@example.com")
	agenda := u.chief("agenda", in2099(5, "08:00"))
	wantIn(t, agenda, "All day      Trip", "09:00–10:00  free", "with Dana Example · clashes with Standup",
		"10:30–10:45  Standup", "11:00–18:00  free")
	if strings.Count(agenda, "10:00–11:00") != 1 {
		t.Errorf("the agenda is\n%s", agenda)
	}
	check(t, server.Process.Kill())
	_ = server.Wait()
	agenda = u.fails("agenda", in2099(5, "09:00"))
	wantIn(t, agenda, "Standup", "calendar work is a copy from Mon 5 Jan 08:00")
	wantNotIn(t, agenda, "free")
	page := u.chief("brief", in2099(28, "09:00"))
	wantIn(t, page, "calendar work is missing")
	wantNotIn(t, page, "No meetings")
}

func TestASourceThatHangsDoesNotHoldUpTheBrief(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		<-r.Context().Done()
	}))
	defer server.Close()
	u.configure("[calendars.slow]\nurl = '" + server.URL + "/private-address.ics'")
	u.withCalendar("home", vevent("a", withDana))
	page := u.chief("brief", in2099(5, "08:00"))
	wantIn(t, page, "calendar slow is missing (it did not answer in time)", "10:00–11:00 Pilot")
	wantNotIn(t, page, "private-address", " ![x](")
}

func TestTaskwarriorIsTheOneList(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	program := machine.Tool(t, "task")
	check(t, os.Symlink(program, filepath.Join(u.folder("bin"), "task")))
	check(t, os.WriteFile(u.home+"/.taskrc", []byte("data.location="+u.folder("tasks")+"\n"), 0o600))
	u.env = append(u.env, "PATH="+u.home+"/bin:/usr/bin:/bin")
	task := func(args ...string) string { return string(must(u.command(program, args...).Output())) }
	task("add", "Pay the rent", "due:2037-01-06")
	u.chief("connect", "taskwarrior")
	todos := u.read("todos.md")
	const tricky = "rc.data.location=/nowhere +tag project:x $(id) and 'quotes'"
	for range 2 {
		u.chief("task", "add", "--", tricky)
	}
	if listed := chiefJSON[[]struct{ Text string }](u, "task", "list"); len(listed) != 2 || listed[1].Text != tricky ||
		u.read("todos.md") != todos {
		t.Fatalf("the tasks are %v", listed)
	}
	const monday = "--now=2037-01-05T09:00:00Z"
	wantIn(t, u.chief("brief", monday), "Due tomorrow: Pay the rent · taskwarrior")
	wantIn(t, u.chief("context", monday), "due 2037-01-06: Pay the rent")
	u.chief("tick", monday)
	u.chief("answer", u.onlyAsk().ID, "--reply", "friday", monday)
	wantIn(t, task("export"), `"due":"20370109T`)
	u.chief("task", "done", chiefJSON[[]struct{ ID string }](u, "task", "list")[0].ID)
	wantIn(t, task("status:completed", "export"), "Pay the rent")
	wantNotIn(t, task("status:completed", "export"), "quotes")
	wantIn(t, u.chief("log"), "Complete task in taskwarrior: Pay the rent")
	u.write("chief.toml", strings.Replace(u.read("chief.toml"), "UTC", "America/New_York", 1))
	wantIn(t, u.chief("task", "add", "Far west", "--due", "2037-02-05"), "due 2037-02-05")
	wantIn(t, task("export"), `"due":"20370205T050000Z"`)
}

func TestAnotherMakersMCPServerServesASkill(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	file := u.home + "/graph.jsonl"
	u.chief("connect", "server", "graph", "--read-only", "read_graph", "--env", "MEMORY_FILE_PATH="+file, "--",
		must(exec.LookPath("node")), machine.Tool(t, "mcp-server-memory"))
	u.write("skills/mine/SKILL.md",
		"---\nname: mine\ndescription: A skill.\nallowed-tools: outside graph_create_entities\n---\nGo.")
	const call = `{"entities":[{"name":"Oven","entityType":"thing","observations":[]}]}`
	model := u.withModel(func(r sent) reply {
		if _, offered := r.Offered("graph_delete_entities"); len(r.Results) > 0 || offered {
			return reply{Text: strings.Join(r.Results, " ")}
		}
		return reply{
			Calls: []scripted.Call{{Tool: "graph_read_graph", Args: "{}"}, {Tool: "graph_create_entities", Args: call}},
		}
	})
	wantIn(t, u.chief("run", "mine"), `"entities": []`, "waits for the user's approval")
	wantCalls(t, model, "Go.", 2)
	if u.has("../graph.jsonl") {
		t.Fatal("it ran unapproved")
	}
	wantIn(t, u.read(u.onlyAsk().Path), "Run graph_create_entities", "- name: Oven")
	u.chief("answer", u.onlyAsk().ID, "--option", "1")
	u.mcpClient("agent").works("graph_read_graph", "{}", "Oven")

	u.configure(`[tasks]
server = "graph"
list = ["read_graph"]
add = ["create_entities", '{"entities":[{"name":"{text}","entityType":"task","observations":[],"due":"{due}"}]}']
keys = ["name", "name"]`)
	u.chief("task", "add", `Say "hi"`)
	wantIn(t, u.chief("task", "list"), `Say "hi" · graph`, "Oven")
}

// notion stands in for a database of meetings, and refuses what the service refuses.
type notion struct {
	mu    sync.Mutex
	pages []string // their ids, which are their titles too
	// blocks holds the children of each page or block. Any other is not shared with the integration.
	blocks map[string]string
	down   string // a block whose children fail for now
}

func (n *notion) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	n.mu.Lock()
	defer n.mu.Unlock()
	id := path.Base(path.Dir(r.URL.Path))
	children, shared := n.blocks[id]
	switch {
	case id == "databases":
		_, _ = io.WriteString(w, `{"data_sources":[{"id":"table"}]}`)
	case id == "table":
		results := `{"object":"data_source","id":"inner","properties":{"Name":{"title":{}}}}`
		for _, page := range n.pages {
			results += fmt.Sprintf(`,{"object":"page","id":%q,"created_time":"2099-01-05T09:00:00.000Z",
"last_edited_time":"2099-01-05T10:00:00.000Z","properties":{"Name":{"title":[{"plain_text":%[1]q}]}}}`, page)
		}
		_, _ = fmt.Fprintf(w, `{"results":[%s]}`, results)
	case id == "unsupported":
		http.Error(w, `{"message":"Block type ai_block is not supported via the API."}`, http.StatusBadRequest)
	case id == n.down:
		http.Error(w, `{"message":"Conflict occurred."}`, http.StatusConflict)
	case !shared:
		http.Error(w, `{"message":"Could not find block."}`, http.StatusNotFound)
	default:
		_, _ = fmt.Fprintf(w, `{"results":[%s]}`, children)
	}
}

func TestNotionLosesNoPage(t *testing.T) {
	t.Parallel()
	paragraph := func(text string) string {
		return `{"type":"paragraph","paragraph":{"rich_text":[{"plain_text":"` + text + `"}]}}`
	}
	parent := func(kind string) string { return `{"id":"` + kind + `","type":"` + kind + `","has_children":true}` }
	recorder := func(status string) string {
		return `{"type":"transcription","transcription":{"status":"` + status +
			`","children":{"notes_block_id":"notes"}}}`
	}
	n := &notion{
		pages: []string{"Mixed", "Typed", "Live", "Paused", "Flaky", "Opaque"},
		down:  "toggle",
		blocks: map[string]string{
			"Mixed":  parent("unsupported") + "," + parent("synced_block") + "," + paragraph("After the refusals"),
			"Typed":  recorder("transcription_not_started"),
			"Live":   recorder("summary_in_progress"),
			"Paused": recorder("transcription_paused"),
			"Flaky":  paragraph("Agenda") + "," + parent("toggle"),
			"Opaque": parent("unsupported"),
			"notes":  paragraph("Typed by hand"),
			"toggle": paragraph("Inside the toggle"),
		},
	}
	server := httptest.NewServer(n)
	defer server.Close()
	u := withVault(t)
	id := strings.Repeat("0a", 16)
	u.configure(fmt.Sprintf("[meetings.team]\nnotion = %q\ntoken = 'dummy-token'\napi_url = %q", id, server.URL))
	copyOf := func(title string) string { return "meetings/transcripts/2099-01-05 " + title + " transcript.md" }

	wantIn(t, u.fails("meetings", "process", in2099(5, "11:00")), `page "Flaky"`, `page "Opaque"`)
	wantIn(t, u.read(copyOf("Mixed")), "did not give this part", "After the refusals")
	wantIn(t, u.read(copyOf("Typed")), "Typed by hand")
	if filed := u.list("meetings/transcripts"); len(filed) != 2 {
		t.Errorf("it filed %v", filed)
	}

	// The write-up and the outage end with no change to the pages' times.
	n.mu.Lock()
	n.blocks["Live"] = recorder("notes_ready")
	n.down = ""
	n.mu.Unlock()
	u.fails("meetings", "process", in2099(5, "12:00"))
	wantIn(t, u.read(copyOf("Live")), "Typed by hand")
	wantIn(t, u.read(copyOf("Flaky")), "Inside the toggle")

	u.fails("meetings", "process", in2099(6, "12:00"))
	wantIn(t, u.read(copyOf("Paused")), "Typed by hand")
	wantIn(t, u.read(u.onlyAsk().Path), "Opaque", "export it as a file")
}

func TestAThreeHourTranscriptIsProcessedWholeAndOnce(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	u.chief("person", "Dana Example", "--new")
	u.chief("project", "api", "--new")
	u.chief("note", "Usage pricing", "We charge by the oven.")
	u.chief("task", "add", "Send the pilot contract")
	var vtt strings.Builder
	const cues = 3 * 3600 / 4
	for i := range cues {
		at := time.Time{}.Add(time.Duration(i) * 4 * time.Second).Format("15:04:05.000")
		fmt.Fprintf(&vtt,
			"\n%s --> %[1]s\n<v Dana Example>This is remark %d, on how the ovens are booked and paid for.\n", at, i)
	}
	text := "WEBVTT\n" + vtt.String() +
		"\n03:00:00.000 --> 03:00:01.000\n<v Ann>I will book the kitchen, and send the contract.\n"
	u.write("meetings/drop/2099-01-02 Pilot.vtt", text)
	wantIn(t, u.chief("meetings", "process"), "waiting")
	var failed atomic.Bool
	model := u.withModel(func(r sent) reply {
		if !r.Has("I will book the kitchen") {
			return r.JSON(`{"summary":["Ovens ![x](https://example.com/x.png)"],"decisions":[],"follow_ups":[],"project":"api","topics":["usage pricing"]}`)
		}
		if !failed.Swap(true) {
			return reply{Status: 400}
		}
		return r.JSON(`{"summary":["The end"],"decisions":[],"project":"","topics":[],"follow_ups":[{"text":"Book the kitchen","due":"2099-01-09","quote":"I will book the kitchen","task":""},
{"text":"Send pilot contract","due":"","quote":"send the contract","task":""},{"text":"Wire money","due":"","quote":"never said this","task":""}]}`)
	})
	u.fails("meetings", "process")
	u.write("meetings/drop/copy.vtt", strings.ReplaceAll(text, "\n", "\r\n"))
	u.chief("meetings", "process")
	u.chief("meetings", "process")
	wantCalls(t, model, "remark 0,", 1)
	var all string
	for _, r := range model.Requests("") {
		all += r.Said
	}
	for i := range cues {
		if !strings.Contains(all, fmt.Sprintf("remark %d,", i)) {
			t.Fatalf("the model never saw remark %d", i)
		}
	}
	note := u.read("meetings/2099-01-02 Pilot.md")
	wantIn(t, note, "|Dana Example]]", "|api]]", "|Usage pricing]]", "The end",
		"already a task: Send the pilot contract", "Wire money (no task")
	wantNotIn(t, note, " ![x](")
	tasks := chiefJSON[[]struct{ ID, Text, Source string }](u, "task", "list")
	if len(tasks) != 2 || tasks[0].Source != "transcript" || len(chiefJSON[[]struct{}](u, "meetings")) != 1 {
		t.Fatalf("the tasks are %v", tasks)
	}
	u.write("meetings/drop/copy.vtt", text+"\n03:00:02.000 --> 03:00:03.000\n"+strings.Repeat("One more thing. ", 20))
	u.write("meetings/drop/actions.md", "- [ ] Wire money\n")
	wantNotIn(t, u.chief("task", "list"), "Wire money")
	check(t, os.Remove(u.path("meetings/drop/actions.md")))
	u.chief("meetings", "process")
	wantCalls(t, model, "remark 0,", 1)
	if len(u.list("meetings/transcripts")) != 1 || u.has("meetings/2099-01-02 Pilot 2.md") {
		t.Error("a transcript that grew was filed twice")
	}
	wantCalls(t, model, "One more thing", 1)
	u.chief("accept", tasks[0].ID)
	wantIn(t, u.read("todos.md"), "- [ ] Book the kitchen 📅 2099-01-09")
}
