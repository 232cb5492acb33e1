package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"chief/internal/testkit/machine"
)

func TestASecretIsReadFromARealKeyring(t *testing.T) {
	t.Parallel()
	u, client := withVault(t), machine.Tool(t, "secret-tool")
	dir := must(os.MkdirTemp("", "bus")) // a socket's path must be short
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	check(t, os.Symlink(client, dir+"/secret-tool"))
	check(t, os.WriteFile(dir+"/bus.conf", []byte(`<busconfig><listen>unix:path=`+dir+`/bus</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`), 0o600))
	u.env = append(u.env, "DBUS_SESSION_BUS_ADDRESS=unix:path="+dir+"/bus", "XDG_RUNTIME_DIR="+dir,
		"PATH="+dir+":"+os.Getenv("PATH"))
	u.start(machine.Tool(t, "dbus-daemon"), "--nofork", "--config-file", dir+"/bus.conf")
	eventually(t, "the bus is up", func() bool { _, err := os.Stat(dir + "/bus"); return err == nil })
	u.start("sh", "-c",
		`echo dummy >"$1/password"; exec "$0" --foreground --unlock --components=secrets <"$1/password"`,
		machine.Tool(t, "gnome-keyring-daemon"), dir)

	feed := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "BEGIN:VCALENDAR\nEND:VCALENDAR\n")
	}))
	defer feed.Close()
	eventually(t, "the keyring takes it", func() bool {
		store := u.command(client, "store", "--label", "chief", "--", "service", "chief", "username", "-feed")
		store.Stdin = strings.NewReader(feed.URL)
		return store.Run() == nil
	})
	wantIn(t, u.chief("connect", "calendar", "work", "keyring:-feed"), "Events in the next 7 days: 0")
	out, _ := u.command(binary, "connect", "calendar", "home", "keyring:absent").CombinedOutput()
	wantIn(t, string(out), "the keyring is locked or lacks it")
	u.env = append(u.env, "PATH="+u.home)
	wantIn(t, u.fails("connect", "calendar", "home", "keyring:absent"), "secret-tool is not installed")
}
