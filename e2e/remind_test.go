package e2e

import (
	"testing"
)

func TestAReminderFromTheCommandLineGoesOffOnce(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	wantIn(t, u.chief("remind", "at 5pm", "Call the <bank>", in2099(5, "09:00")), "Mon 5 Jan 2099 17:00")

	wantNotIn(t, u.chief("tick", in2099(5, "16:59")), "Ask: Reminder")
	wantIn(t, u.chief("tick", in2099(5, "17:00")), "Ask: Reminder: Call the <bank>")
	wantNotIn(t, u.chief("tick", in2099(5, "17:01")), "Ask: Reminder")
	u.chief("remind", "every weekday at 9", "Check orders", in2099(5, "18:00"))
	wantIn(t, u.chief("tick", in2099(6, "09:20")), "Ask: Reminder: Check orders")
	u.chief("remind", "--cancel", "orders", in2099(6, "10:00"))
	wantNotIn(t, u.chief("tick", in2099(7, "09:00")), "Ask: Reminder")
	wantNotIn(t, u.chief("remind", in2099(7, "09:00")), "bank", "orders")
}
