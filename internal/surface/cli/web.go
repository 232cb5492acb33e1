package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"chief/internal/app"
	"chief/internal/app/daemon"
	"chief/internal/surface/web"

	"github.com/skip2/go-qrcode"
	"github.com/spf13/cobra"
)

func (c *cli) webCmd() *cobra.Command {
	var revoke bool
	cmd := c.command("web", `Print a link that signs in to the page for the phone
The link works once, within ten minutes. The daemon serves the page.`, cobra.NoArgs, func([]string) error {
		if revoke {
			if err := web.Revoke(siteOf(c.app)); err != nil {
				return err
			}
			return c.showText("Every browser is signed out.")
		}
		if insideAgent() != "" {
			return errors.New("the page can answer approvals, so get its link in a terminal of your own")
		}
		link, served, err := web.Link(siteOf(c.app))
		if err != nil {
			return err
		}
		if !served {
			c.say("Nothing serves the page yet. Start `chief daemon`, or `chief service install`; " +
				"its log says if the address is taken.")
		}
		if code, err := qrcode.New(link, qrcode.Low); err == nil && isTerminal(c.stderr) && !c.json {
			for line := range strings.Lines(code.ToSmallString(false)) {
				// Whatever the terminal's own colours.
				_, _ = fmt.Fprintf(c.stderr, "\x1b[97;40m%s\x1b[0m\n", strings.TrimSuffix(line, "\n"))
			}
			if c.app.Machine.Web.URL == "" {
				c.say("A phone needs web.url set first; see docs/web.md.")
			}
		}
		return c.show(struct {
			URL string `json:"url"`
		}{link}, link)
	})
	cmd.Flags().BoolVar(&revoke, "revoke", false, "sign every browser out")
	return cmd
}

// serve runs the daemon on the demo's vault, until it is stopped.
func (d demo) serve(shift time.Duration) error {
	a, err := app.Open(app.Options{Dirs: d.dirs, Vault: d.dir, Shift: shift})
	if err != nil {
		return err
	}
	defer a.Close()
	ctx, stop := untilSignal()
	defer stop()
	go func() {
		for ctx.Err() == nil {
			time.Sleep(100 * time.Millisecond)
			if link, served, _ := web.Link(siteOf(a)); served {
				d.say("\n━━ Now answer one yourself\n\nOpen %s\nCtrl-C stops it.", link)
				return
			}
		}
	}()
	return daemon.Run(ctx, a, io.Discard, servePage)
}

func servePage(ctx context.Context, a *app.App, onFault func(error)) {
	web.Serve(ctx, siteOf(a), onFault)
}

// siteOf gives the page what it needs of a vault.
func siteOf(a *app.App) web.Site {
	return web.Site{
		Config:     a.Machine.Web,
		Vault:      a.Vault,
		Memory:     a.Memory,
		Desk:       a.Desk,
		Operations: a.Operations,
		Routines:   a.Routines,
		Meter:      a.Meter,
		Talker:     a.Talker,
		Host:       a,
	}
}
