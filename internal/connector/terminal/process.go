package terminal

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Process is a running program.
type Process struct {
	PID, Parent int
	// Started tells it from a later process with the same number.
	Started    string
	TTY        string
	Foreground bool
	Args       []string
}

// Processes is the machine's process table.
type Processes []Process

// ListProcesses asks ps.
func ListProcesses(ctx context.Context) (Processes, error) {
	out, err := Run(ctx, append(os.Environ(), "LC_ALL=C", "TZ=UTC"), "", "ps", "-axww", "-o",
		"pid=,ppid=,stat=,tty=,lstart=,args=")
	var all Processes
	for line := range strings.Lines(out) {
		const args = 9 // lstart is five fields
		if f := strings.Fields(line); len(f) > args && !strings.ContainsAny(f[2], "ZT") {
			pid, _ := strconv.Atoi(f[0])
			parent, _ := strconv.Atoi(f[1])
			all = append(all, Process{
				pid, parent, strings.Join(f[4:args], " "), f[3], strings.Contains(f[2], "+"), f[args:],
			})
		}
	}
	return all, err
}

// InFront lists the programs that get a terminal's keys, other than shells.
func (all Processes) InFront(tty string) Processes {
	shells := strings.Fields("sh bash zsh fish dash ash ksh csh tcsh nu elvish xonsh pwsh login")
	return slices.DeleteFunc(slices.Clone(all), func(p Process) bool {
		return p.TTY != strings.TrimPrefix(tty, "/dev/") || !p.Foreground ||
			slices.Contains(shells, strings.TrimPrefix(filepath.Base(p.Args[0]), "-"))
	})
}

// Ancestors lists a process's parent, and that one's, up to the first.
func (all Processes) Ancestors(pid int) (pids []int) {
	for range all {
		i := slices.IndexFunc(all, func(p Process) bool { return p.PID == pid })
		if i < 0 {
			break
		}
		pid = all[i].Parent
		pids = append(pids, pid)
	}
	return pids
}

// AtKeyboard reports whether a Mac has had a keystroke lately. Other systems cannot tell.
func AtKeyboard(ctx context.Context) bool {
	if runtime.GOOS != "darwin" {
		return false
	}
	out, _ := Run(ctx, nil, "", "ioreg", "-c", "IOHIDSystem", "-d", "4")
	found := regexp.MustCompile(`"HIDIdleTime" = (\d+)`).FindStringSubmatch(out)
	if found == nil {
		return false
	}
	idle, _ := strconv.ParseInt(found[1], 10, 64)
	return time.Duration(idle) < AttendedFor
}

// StayAwake holds off a Mac's idle sleep for a while.
func StayAwake(d time.Duration) {
	if cmd := exec.Command("caffeinate", "-i", "-t", strconv.Itoa(int(d.Seconds()))); runtime.GOOS == "darwin" &&
		cmd.Start() == nil {
		go cmd.Wait() //nolint:errcheck // it only sleeps
	}
}
