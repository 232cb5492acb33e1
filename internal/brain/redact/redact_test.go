package redact

import (
	"strings"
	"testing"
)

func TestAll(t *testing.T) {
	dummy := strings.Repeat("aB3", 12)
	for _, form := range []string{
		"use sk-ant-%s now", "ghp_%s", "xoxb-%s", "export STRIPE_KEY=%s", `{"password": "%s"}`, "the password is %s.",
		"postgres://me:%s@db/x",
		"Authorization: Bearer %s", "https://api.telegram.org/bot123456789:A%s/getMe",
		"-----BEGIN RSA PRIVATE KEY-----\n%s", "curl -u me:%s x", "x?token=%s&a=1",
	} {
		if got := All(strings.Replace(form, "%s", dummy, 1)); strings.Contains(got, "aB3") || All(got) != got {
			t.Errorf("%s became %s", form, got)
		}
	}
	for _, prose := range []string{
		"The token is short-lived.", "Password: optional", "Basic infrastructure-planning",
		"See https://example.com:8080/a@b", "task-runner-configuration-file-name",
	} {
		if got := All(prose); got != prose {
			t.Errorf("%s became %s", prose, got)
		}
	}
}

func TestACommandKeepsNoPlainPassword(t *testing.T) {
	for _, line := range []string{
		"mysqldump -uroot -pswordfish db", "sshpass -p swordfish rsync a b", "PGPASSWORD='a swordfish' pg_dump",
		`curl -H "Authorization: token swordfish" x`,
		"curl https://example.com?key=swordfish", "curl https://example.com/hooks/1/swordfish",
		"tool --auth-key swordfish",
	} {
		if got := Command(line); strings.Contains(got, "swordfish") || !strings.Contains(got, Masked) {
			t.Errorf("%s became %s", line, got)
		}
	}
}
