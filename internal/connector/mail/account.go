// Package mail reads IMAP accounts without changing them. It can save a draft and
// archive a message; it has no way to send or delete one.
package mail

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"

	"chief/internal/connector/secret"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
	"github.com/emersion/go-sasl"
)

// Account is a mailbox in the machine's config.
type Account struct {
	Host     string     `toml:"host"` // with its port, if that is not 993
	User     string     `toml:"user"`
	Password secret.Ref `toml:"password,omitempty"`
	Token    secret.Ref `toml:"oauth_token,omitempty"`
	// Addresses are the user's own, if the user name is not the only one.
	Addresses []string `toml:"addresses,omitempty"`
	StartTLS  bool     `toml:"starttls,omitempty"`
	CAFile    string   `toml:"ca_file,omitempty"`
	// These name the folders, where the server does not.
	Sent    string `toml:"sent,omitempty"`
	Drafts  string `toml:"drafts,omitempty"`
	Archive string `toml:"archive,omitempty"`
}

// Own lists the user's addresses.
func (a Account) Own() (own []string) {
	for _, address := range append(slices.Clone(a.Addresses), a.User) {
		if strings.Contains(address, "@") {
			own = append(own, strings.ToLower(address))
		}
	}
	return own
}

const inbox = "INBOX"

// session is a connection that has signed in, with the account's folders found.
type session struct {
	*imapclient.Client
	Account
}

func (a Account) with(ctx context.Context, work func(session) error) error {
	credential, err := cmp.Or(a.Token, a.Password).Get(ctx)
	if err != nil {
		return err
	}
	client, err := a.dial(ctx)
	if err != nil {
		return err
	}
	defer client.Close() //nolint:errcheck // the work is done or has failed
	switch {
	case a.Token == "":
		err = client.Login(a.User, credential).Wait()
	case client.Caps().Has(imap.AuthCap(sasl.OAuthBearer)):
		err = client.Authenticate(sasl.NewOAuthBearerClient(&sasl.OAuthBearerOptions{Username: a.User,
			Token: credential}))
	default:
		err = client.Authenticate(xoauth2{a.User, credential})
	}
	s := session{client, a}
	if err != nil {
		err = fmt.Errorf("sign in as %s: %w", a.User, err)
	} else {
		err = s.findFolders()
		if err == nil {
			err = work(s)
		}
	}
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	return secret.Hide(err, credential)
}

// dial returns a connection that ends with ctx.
func (a Account) dial(ctx context.Context) (*imapclient.Client, error) {
	host, port, err := net.SplitHostPort(a.Host)
	if err != nil {
		host, port = a.Host, "993"
	}
	config := &tls.Config{ServerName: host}
	if a.CAFile != "" {
		pem, err := os.ReadFile(a.CAFile)
		if err != nil {
			return nil, err
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s holds no certificate", a.CAFile)
		}
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	if a.StartTLS {
		return imapclient.NewStartTLS(conn, &imapclient.Options{TLSConfig: config})
	}
	secure := tls.Client(conn, config)
	if err := secure.HandshakeContext(ctx); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return imapclient.New(secure, nil), nil
}

// xoauth2 is the older form of OAuth sign-in, and the only one that Microsoft takes.
type xoauth2 struct{ user, token string }

func (x xoauth2) Start() (string, []byte, error) {
	return "XOAUTH2", []byte("user=" + x.user + "\x01auth=Bearer " + x.token + "\x01\x01"), nil
}

func (xoauth2) Next([]byte) ([]byte, error) { return []byte{}, nil }

func (s *session) findFolders() error {
	folders, err := s.List("", "*", nil).Collect()
	find := func(use imap.MailboxAttr, names ...string) string {
		i := slices.IndexFunc(folders, func(f *imap.ListData) bool { return slices.Contains(f.Attrs, use) })
		if i < 0 {
			i = slices.IndexFunc(folders, func(f *imap.ListData) bool {
				return slices.Contains(names,
					strings.TrimLeft(strings.TrimPrefix(strings.ToLower(f.Mailbox), "inbox"), "./"))
			})
		}
		if i < 0 {
			return ""
		}
		return folders[i].Mailbox
	}
	s.Sent = cmp.Or(s.Sent, find(imap.MailboxAttrSent, "sent", "sent items", "sent messages"))
	s.Drafts = cmp.Or(s.Drafts, find(imap.MailboxAttrDrafts, "drafts"))
	s.Archive = cmp.Or(s.Archive, find(imap.MailboxAttrArchive, "archive", "archives"), find(imap.MailboxAttrAll))
	return err
}

// open selects a message's folder, and checks that its number still means that message.
func (s session) open(m Message, readOnly bool) error {
	data, err := s.Select(m.Folder, &imap.SelectOptions{ReadOnly: readOnly}).Wait()
	if err != nil {
		return err
	}
	found, err := s.search(imap.SearchCriteria{UID: []imap.UIDSet{imap.UIDSetNum(m.UID)}})
	if err == nil && (data.UIDValidity != m.Validity || len(found) == 0) {
		err = errors.New("the message has been moved since; list the mail again")
	}
	return err
}

func (s session) search(criteria imap.SearchCriteria) ([]imap.UID, error) {
	data, err := s.UIDSearch(&criteria, nil).Wait()
	if err != nil {
		return nil, err
	}
	return slices.Sorted(slices.Values(data.AllUIDs())), nil
}
