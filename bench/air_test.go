package bench

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/isle-lan/isle-lan/bench/netsim"
)

func runOn80211g(t *testing.T, players int, outage time.Duration) (r Result, table string) {
	synctest.Test(t, func(t *testing.T) {
		var text strings.Builder
		var err error
		r, err = Run(t.Context(), Scenario{Name: "g", Players: players, Duration: 3 * time.Second, Radio: netsim.Radio80211g(), Outage: outage})
		if err = errors.Join(err, r.Err(), WriteTable(&text, []Result{r})); err != nil {
			t.Fatal(err)
		}
		table = text.String()
	})
	return r, table
}

func TestASmallRoomOnSharedAirGoesStraightAndFeelsAnOutage(t *testing.T) {
	r, table := runOn80211g(t, 3, 300*time.Millisecond)
	if a := r.Air; a.Carried != 0 || a.Busy <= 0 || a.Busy > 0.5 || r.StateAge.Max < 300 || r.StateAge.P50 > 67 || !strings.Contains(table, "none") {
		t.Errorf("got %+v and\n%s", a, table)
	}
}

func TestAFullRoomOnSharedAirReportsItsCarrier(t *testing.T) {
	r, table := runOn80211g(t, 16, 0)
	jammed := r.StateAge.P50 > 67 || r.StateAge.P99 > 500 || r.LinksBroken > 0
	if a := r.Air; len(a.Carriers) == 0 || a.Carried < 0.95 || jammed || !strings.Contains(table, "carried by player") {
		t.Errorf("got %+v and\n%s", a, table)
	}
}
