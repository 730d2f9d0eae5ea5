package roomview

import (
	"strings"
	"testing"

	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/feed"
)

func TestASplitAndAFullAirStayInViewWhileTheyLast(t *testing.T) {
	withView(t, true, func(t *testing.T, v *View) {
		v.seat(visitor("Ann", 10, 10))
		v.banners = banners(feed.Condition{AirFull: true, Carrier: v.members[1].ID, Split: true}, v.members[0].ID, nil)
		lines := strings.Split(v.text(80, 24), "\n")
		if len(lines) != 24 || lines[1] != feed.SplitRoom || !strings.HasSuffix(lines[2], "carries. A cable or 5 GHz Wi-Fi helps") || !strings.Contains(lines[23], "q leave") {
			t.Errorf("got\n%s", strings.Join(lines, "\n"))
		}
		if small := v.text(40, 5); !strings.Contains(small, "split") || !strings.Contains(small, "q leave") {
			t.Errorf("a small window has\n%s", small)
		}
		if v.Refresh(); strings.Contains(v.text(80, 24), "The ") {
			t.Errorf("a healthy room has\n%s", v.text(80, 24))
		}
	})
}
