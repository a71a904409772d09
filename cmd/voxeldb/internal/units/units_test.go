package units

import (
	"testing"
	"time"

	st "github.com/voxeldb/voxeldb/internal/test/storetest"
)

func TestTimesAreLocalUnlessTheySayOtherwise(t *testing.T) {
	now := time.Date(2026, 12, 29, 12, 0, 0, 0, time.FixedZone("east", 2*60*60))
	for text, want := range map[string]string{
		"2h": "2026-12-29 08:00:00", "3d": "2026-12-26 10:00:00", "1d12h": "2026-12-27 22:00:00", "1.5H": "2026-12-29 08:30:00",
		"2 weeks ago": "2026-12-15 10:00:00", "90s": "2026-12-29 09:58:30", "now": "2026-12-29 10:00:00", "09:15": "2026-12-29 07:15:00",
		"2026-12-24": "2026-12-23 22:00:00", "2026-12-24 18:30": "2026-12-24 16:30:00", "2026-12-24T18:30:05": "2026-12-24 16:30:05",
		"2026-12-24t18:30:05z": "2026-12-24 18:30:05", "2026-12-24T18:30:05.25-05:00": "2026-12-24 23:30:05",
		"2026-12-24 18:30 UTC": "2026-12-24 18:30:00", "2026-12-24 18:30 +0100": "2026-12-24 17:30:00",
	} {
		got, err := Time(text, now)
		st.Check(t, err)
		st.Equal(t, text, got.UTC().Format(time.DateTime), want)
	}
	for _, text := range []string{"", "-2h", "5ms", "2h3", "3mo", "999999d", "24/12/2026", "2026-02-30", "2026-12-24-05:00", "2026-12-24 18:30 EST"} {
		if got, err := Time(text, now); err == nil {
			t.Errorf("%q is %v", text, got)
		}
	}
}

func TestDurationsPrintAsTheyAreTyped(t *testing.T) {
	for _, text := range []string{"30d", "1d12h", "1h30m5s", "0s"} {
		d, err := Duration(text)
		st.Check(t, err)
		st.Equal(t, text, FormatDuration(d), text)
	}
}

func TestSizes(t *testing.T) {
	for text, want := range map[string]int64{"2GB": 2e9, "2GiB": 2 << 30, "1.5 m": 3 << 19, "70000": 70000, "": -1, "2XB": -1, "-1GB": -1, "1GB2": -1, "99999999TB": -1} {
		got, err := Size(text)
		if err != nil {
			got = -1
		}
		st.Equal(t, text, got, want)
	}
}
