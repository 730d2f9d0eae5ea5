package air

import "fmt"

// Standard is the kind of Wi-Fi.
type Standard string

// The standards. Mixed is n, except that the last four members have g radios.
const (
	G     Standard = "g"
	N     Standard = "n"
	AC    Standard = "ac"
	Mixed Standard = "n+4g"
)

// Standards lists them all.
var Standards = []Standard{G, N, AC, Mixed}

const (
	oldStations = 4
	wiredMember = 1 // not the first, which is host
)

// Network says who is there. Members are numbered from 0, in the order in which they join.
type Network struct {
	Standard Standard `json:"standard"`
	Members  int      `json:"members"`
	// Wired puts one member on a cable to the access point.
	Wired bool `json:"wired"`
	// DecodeAll has every radio decode every frame. It is slow, and checks the shortcut that is otherwise taken.
	DecodeAll bool `json:"decodeAll,omitempty"`
}

// IsWired reports whether the member is on the cable.
func (n Network) IsWired(member int) bool { return n.Wired && member == wiredMember }

// Hub is the member that is best placed to forward for all: the wired one, or else the first.
func (n Network) Hub() int {
	if n.Wired {
		return wiredMember
	}
	return 0
}

// Radio is the standard of the member's own radio.
func (n Network) Radio(member int) Standard {
	switch {
	case n.Standard != Mixed:
		return n.Standard
	case member >= n.Members-oldStations:
		return G
	default:
		return N
	}
}

func (n Network) String() string {
	name := fmt.Sprintf("%d on %s", n.Members, n.Standard)
	if n.Wired {
		name += ", one wired"
	}
	if n.DecodeAll {
		name += ", all decode"
	}
	return name
}
