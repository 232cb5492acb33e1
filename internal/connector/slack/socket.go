package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"chief/internal/connector/messenger"
)

// parseTime is how long the library may need to turn bytes into an event. A sign of life
// waits that long, so that it does not overtake the message that it came with.
const parseTime = 200 * time.Millisecond

// errClosed ends a socket that Slack asked to have replaced.
var errClosed = errors.New("the socket was closed")

// Listen opens a socket, and first collects what was said while there was none. It
// returns where the library would connect again, since only the caller knows which
// threads matter by then.
func (a *App) Listen(ctx context.Context, from messenger.Position, take messenger.Take) error {
	api, err := a.socketClient(ctx)
	if err != nil {
		return err
	}
	watch := &connWatch{silence: cmp.Or(a.Silence, time.Minute), heard: make(chan struct{}, 1)}
	dialer := &websocket.Dialer{
		Proxy:            http.ProxyFromEnvironment,
		HandshakeTimeout: callTimeout,
		NetDialContext:   watch.dial,
	}
	// The watch finds a silent socket first, and unlike the library says why it ended.
	socket := socketmode.New(api.Client,
		socketmode.OptionDialer(dialer),
		socketmode.OptionPingInterval(2*watch.silence),
	)
	l := listener{app: a, api: api, socket: socket, watch: watch, from: from, take: take}
	if err := l.run(ctx); !errors.Is(err, errClosed) {
		return err
	}
	return nil
}

// listener is one socket's life.
type listener struct {
	app      *App
	api      client
	socket   *socketmode.Client
	watch    *connWatch
	from     messenger.Position
	take     messenger.Take
	caughtUp bool
}

func (l *listener) run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ended := make(chan error, 1)
	go func() { ended <- l.socket.RunContext(ctx) }()
	var alive <-chan time.Time
	for {
		var err error
		select {
		case err := <-ended:
			return l.api.explain("apps.connections.open", err)
		case event := <-l.socket.Events:
			err = l.handle(ctx, event)
		case <-l.watch.heard:
			alive = time.After(parseTime)
		case <-alive:
			if l.caughtUp && len(l.socket.Events) == 0 {
				err = l.take(nil, l.from.Cursor)
			}
		}
		if err != nil {
			return err
		}
	}
}

func (l *listener) handle(ctx context.Context, event socketmode.Event) error {
	switch data := event.Data.(type) {
	case *slack.ConnectionErrorEvent:
		return l.api.explain("apps.connections.open", data.ErrorObj)
	case *slack.ConnectingEvent:
		if data.ConnectionCount > 0 {
			return l.watch.whyEnded()
		}
	case *socketmode.ConnectedEvent:
		return l.catchUp(ctx)
	case *socketmode.ErrorBadMessage:
		// The library gives up on an envelope with any part that it does not know.
		event.Request = new(socketmode.Request)
		_ = json.Unmarshal(data.Message, event.Request) // with no id it is passed over
	}
	if event.Request == nil || event.Request.EnvelopeID == "" {
		return nil
	}
	// Slack sends an envelope again until it is acknowledged, so it is saved first.
	if err := l.take(readEnvelope(event), l.from.Cursor); err != nil {
		return err
	}
	return l.socket.AckCtx(ctx, event.Request.EnvelopeID, nil)
}

func (l *listener) catchUp(ctx context.Context) error {
	l.caughtUp = true
	if l.app.Owner == "" { // pairing, so nothing earlier matters
		l.from.Cursor = now()
		return nil
	}
	return l.app.Collect(ctx, l.from, func(updates []messenger.Update, cursor string) error {
		l.from.Cursor = cursor
		return l.take(updates, cursor)
	})
}

// connWatch sees what the library keeps to itself: Slack's pings, which show that the
// socket is alive, and why it ended.
type connWatch struct {
	silence time.Duration
	heard   chan struct{}
	failure atomic.Pointer[error]
}

func (w *connWatch) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return watchedConn{conn, w}, nil
}

func (w *connWatch) whyEnded() error {
	if failure := w.failure.Load(); failure != nil {
		return fmt.Errorf("the socket broke: %w", *failure)
	}
	return errClosed
}

type watchedConn struct {
	net.Conn
	watch *connWatch
}

func (c watchedConn) Read(buffer []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(c.watch.silence)); err != nil {
		return 0, err
	}
	n, err := c.Conn.Read(buffer)
	if err != nil && !errors.Is(err, net.ErrClosed) {
		c.watch.failure.CompareAndSwap(nil, &err)
	}
	if n > 0 {
		select {
		case c.watch.heard <- struct{}{}:
		default:
		}
	}
	return n, err
}
