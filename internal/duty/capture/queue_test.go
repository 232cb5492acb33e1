package capture

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/index"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
	"chief/internal/brain/vault/vaulttest"
	"chief/internal/connector/model"
)

// queueRig is a capturer that is also its own model, which finds nothing to save.
type queueRig struct {
	Capturer
	t       *testing.T
	v       *vaulttest.Vault
	failure error
	// calls has the minute of each, from the start.
	calls  []int
	onCall func()
}

func newQueueRig(t *testing.T) *queueRig {
	r := &queueRig{t: t, v: vaulttest.New(t), onCall: func() {}}
	ix := index.New(r.v.Vault, t.TempDir())
	t.Cleanup(func() { _ = ix.Close() })
	r.Capturer = Capturer{
		Vault:  r.v.Vault,
		Memory: memory.Memory{Vault: r.v.Vault, Index: ix},
		Desk:   desk.New(r.v.Vault),
		Model:  r,
		Scope:  func(string) (string, bool) { return "", true },
		Paused: func() bool { return false },
		Typed:  func() (func(string) bool, error) { return func(string) bool { return false }, nil },
	}
	return r
}

func (r *queueRig) Run(context.Context, model.Request) (model.Result, error) {
	r.calls = append(r.calls, int(r.v.Now().Sub(vaulttest.Start).Minutes()))
	r.onCall()
	return model.Result{Text: `{"items":[]}`}, r.failure
}

func (*queueRig) Annotate(string, []vault.Change, ...string) {}

// say adds the user's words to a session's transcript, and returns its path.
func (r *queueRig) say(name, words string) string {
	path := filepath.Join(vault.RealPath(r.v.StateDir), name+".jsonl")
	earlier, _ := os.ReadFile(path)
	row := fmt.Sprintf(`{"type":"user","uuid":%[1]q,"sessionId":"s","cwd":"/work","origin":{"kind":"human"},`+
		`"message":{"role":"user","content":%[1]q}}`+"\n", "Always "+words+" from now on")
	vaulttest.Check(r.t, os.WriteFile(path, append(earlier, row...), 0o600))
	return path
}

func (r *queueRig) hook(name, words string) {
	vaulttest.Check(r.t, r.Enqueue(r.say(name, words), "/work"))
}

func (r *queueRig) serve(d time.Duration) {
	for ; d > 0; d -= 10 * time.Minute {
		r.Work(r.t.Context())
		r.v.Pass(10 * time.Minute)
	}
}

func (r *queueRig) want(queued int, calls ...int) {
	r.t.Helper()
	if !slices.Equal(r.calls, calls) || r.Queued() != queued {
		r.t.Fatalf("%d are queued, after calls at %v; want %d and %v", r.Queued(), r.calls, queued, calls)
	}
}

func TestAFailingSessionKeepsItsWaitsAndAsksOnce(t *testing.T) {
	for option, calls := range map[int][]int{1: {0, 10, 70, 1510, 1560}, 2: {0, 10, 70, 1510}} {
		r := newQueueRig(t)
		r.failure = errors.New("the login has expired")
		r.hook("a", "use tabs")
		r.serve(2 * time.Hour)
		r.hook("a", "use rye")
		r.serve(24 * time.Hour)
		r.want(1, 0, 10, 70, 1510)
		open, err := r.Desk.Open()
		if err != nil || len(open) != 1 || r.FailedHandler().WhyObsolete(open[0]) != "" {
			t.Fatalf("the inbox holds %+v, %v", open, err)
		}
		r.failure = nil
		_, err = r.FailedHandler().Deliver(t.Context(), open[0], desk.Answer{Option: option})
		vaulttest.Check(t, err)
		r.serve(time.Hour)
		r.want(0, calls...)
	}
}

func TestTheCapCostsNoTryAndStopsThePass(t *testing.T) {
	r := newQueueRig(t)
	r.failure = model.ErrCap
	r.hook("a", "use tabs")
	r.hook("b", "use rye")
	r.serve(40 * time.Minute)
	r.want(2, 0, 10, 20, 30)
	r.failure = nil
	r.serve(10 * time.Minute)
	r.want(0, 0, 10, 20, 30, 40, 40)
}

func TestWhatIsSaidDuringACaptureIsCapturedToo(t *testing.T) {
	r := newQueueRig(t)
	r.onCall = func() {
		r.onCall = func() {}
		r.hook("a", "use rye")
	}
	r.hook("a", "use tabs")
	r.serve(10 * time.Minute)
	r.want(0, 0, 0)
}

func TestASessionFromTheFirstReleaseKeepsItsWait(t *testing.T) {
	r := newQueueRig(t)
	path := r.say("a", "use tabs")
	name := vault.Sum(path) + ".json"
	r.v.PutState("capture/queue/"+name, fmt.Sprintf(`{"path":%q,"dir":"/work"}`, path))
	r.v.PutState("capture/cursors/"+name, `{"offset":0,"size":0,"failures":2,"tried":"2027-01-04T08:30:00Z"}`)
	r.serve(time.Hour)
	r.want(0, 30)
}
