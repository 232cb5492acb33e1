package chat

import "testing"

func TestACopyGetsAnUnusedKeyThoughEarlierOnesHaveLeftTheLedger(t *testing.T) {
	l := ledger{sent: []sent{{Key: "ask a 1", Ask: "a", Closed: true}}}
	for range 2 {
		key := l.nextKey("a")
		if l.find(func(s sent) bool { return s.Key == key }).Key != "" {
			t.Fatalf("%q is taken", key)
		}
		l.sent = append(l.sent, sent{Key: key, Ask: "a"})
	}
}

func TestAStrayCopyIsSpentIfAnyThatItMayHavePrecededIs(t *testing.T) {
	for _, disabled := range []bool{false, true} {
		l := ledger{sent: []sent{
			{Key: "ask a 0", IDs: []string{"2"}, Ask: "a", Repeated: disabled, Closed: true},
			{Key: "ask a 1", IDs: []string{"4"}, Ask: "a", Repeated: true},
		}}
		if s, found := l.firstCopy("a", "1"); !found || s.Again != disabled {
			t.Errorf("disabled %v: got %+v", disabled, s)
		}
		if s, found := l.firstCopy("a", "2"); found {
			t.Errorf("a known copy is taken for a stray: %+v", s)
		}
	}
}
