package clip

import "testing"

func TestBytes(t *testing.T) {
	for most, want := range map[int]string{0: "…", 1: "a…", 3: "a…", 4: "a券", 5: "a券"} {
		if got := Bytes("a券", most, "…"); got != want {
			t.Errorf("%d bytes: got %q, want %q", most, got, want)
		}
	}
}
