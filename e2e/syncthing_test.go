package e2e

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"chief/internal/testkit/machine"
)

// Everything that would reach past loopback is off.
const syncthingConfig = `<configuration version="36">
  <folder id="brain" path=%q type="sendreceive" rescanIntervalS="1" fsWatcherEnabled="false">
    <device id=%[2]q/><device id=%[3]q/><minDiskFree unit="%%">0</minDiskFree>
  </folder>
  <device id=%[2]q><address>tcp://%[4]s</address></device>
  <device id=%[3]q><address>tcp://%[5]s</address></device>
  <gui enabled="false"/>
  <options>
    <listenAddress>tcp://%[4]s</listenAddress>
    <globalAnnounceEnabled>false</globalAnnounceEnabled><localAnnounceEnabled>false</localAnnounceEnabled>
    <relaysEnabled>false</relaysEnabled><natEnabled>false</natEnabled><stunKeepaliveStartS>0</stunKeepaliveStartS>
    <autoUpgradeIntervalH>0</autoUpgradeIntervalH><urAccepted>-1</urAccepted>
<crashReportingEnabled>false</crashReportingEnabled>
    <startBrowser>false</startBrowser><reconnectionIntervalS>5</reconnectionIntervalS>
<minHomeDiskFree unit="%%">0</minHomeDiskFree>
  </options>
</configuration>`

func freeAddress(t *testing.T) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer l.Close()
	return l.Addr().String()
}

func pairSyncthing(t *testing.T, users [2]*user) {
	syncthing := machine.Tool(t, "syncthing")
	var ids, addresses [2]string
	home := func(u *user) string { return "--home=" + filepath.Join(u.home, "syncthing") }
	for i, u := range users {
		check(t, os.MkdirAll(u.path(".stfolder"), 0o755))
		check(t, u.command(syncthing, "generate", home(u), "--no-default-folder", "--skip-port-probing").Run())
		id, err := u.command(syncthing, "serve", home(u), "--device-id").Output()
		check(t, err)
		ids[i], addresses[i] = strings.TrimSpace(string(id)), freeAddress(t)
	}
	for i, u := range users {
		config := fmt.Sprintf(syncthingConfig, u.vault, ids[i], ids[1-i], addresses[i], addresses[1-i])
		check(t, os.WriteFile(filepath.Join(u.home, "syncthing", "config.xml"), []byte(config), 0o600))
		u.start(syncthing, "serve", home(u), "--no-browser", "--no-restart", "--no-upgrade")
	}
}

func TestAnAnswerCrossesTwoRealSyncthings(t *testing.T) {
	t.Parallel()
	laptop, phone := withVault(t), newUser(t)
	a := chiefJSON[ask](laptop, "ask", "Ship it?", "--option", "Yes=Ship it now", "--option", "No")
	pairSyncthing(t, [2]*user{laptop, phone})
	laptop.start(binary, "daemon")

	eventually(t, "the ask reaches the phone", func() bool { return phone.has(a.Path) && phone.has("desk/outbox") })
	phone.submit(a)
	eventually(t, "the answer is acted on", func() bool {
		return strings.Contains(laptop.chief("log"), "Answer "+a.ID)
	})
	closed := chiefJSON[ask](laptop, "show", a.ID)
	eventually(t, "the phone shows it closed", func() bool {
		left, _ := filepath.Glob(phone.path("desk/*box/*.md"))
		return phone.has(closed.Path) && len(left) == 0
	})
	if log := laptop.chief("log"); closed.Answer != "Ship it now" || strings.Count(log, "Answer "+a.ID) != 1 ||
		phone.read(closed.Path) != laptop.read(closed.Path) {
		t.Errorf("the ask is %+v, and the log\n%s", closed, log)
	}
}
