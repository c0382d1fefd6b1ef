package main

import "testing"

func TestParseQuota(t *testing.T) {
	for text, want := range map[string]int64{"0": 0, "50GiB": 50 << 30, "2.5 gib": 5 << 29, "300MB": 300e6} {
		if got, err := parseQuota(text); err != nil || *got != want {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "50", "1,5GB", "-1GiB", "2PiB", "many"} {
		if _, err := parseQuota(text); err == nil {
			t.Errorf("%q passes", text)
		}
	}
	if got, err := parseQuota("Default"); got != nil || err != nil {
		t.Error(got, err)
	}
}
