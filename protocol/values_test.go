package protocol_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/isle-lan/isle-lan/protocol"
)

var walker = protocol.State{
	Actor:     protocol.Pepper,
	Vehicle:   protocol.OnFoot,
	Position:  protocol.Vector{1.5, 0, -3},
	Direction: protocol.Vector{0, 0, 1},
	Up:        protocol.Vector{0, 1, 0},
	Speed:     6,
}

func errorOf[T any](_ T, err error) error { return err }

func checkNames(t *testing.T, err error, cause, allowed string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), allowed) {
		t.Errorf("got error %v, want one with %q and %q", err, cause, allowed)
	}
}

func TestRefusalsNameTheCauseAndWhatIsAllowed(t *testing.T) {
	checkNames(t, errorOf(protocol.ParseActor("brickster")), `"brickster"`, "pepper, mama, papa, nick or laura")
	checkNames(t, errorOf(protocol.ParseRoomName(" ")), "is empty", "1 to 48 bytes")
	checkNames(t, errorOf(protocol.ParseRoomName(strings.Repeat("é", 25))), "50 bytes", "1 to 48 bytes")
	checkNames(t, errorOf(protocol.ParseRoomName("a\tb")), "U+0009", "printable UTF-8")
	checkNames(t, protocol.CheckPlayerName(strings.Repeat("a", 20)), "20 bytes", "up to 19 bytes")
	checkNames(t, errorOf(protocol.MakeExtra(make([]byte, 201))), "not 201", "up to 200")
	checkNames(t, new(protocol.Message).UnmarshalBinary(make([]byte, 8)), "not 8", "at least 9")
	checkNames(t, new(protocol.Player).UnmarshalBinary(make([]byte, 22)), "not 22", "21 bytes")
	checkNames(t, new(protocol.State).UnmarshalBinary(make([]byte, 44)), "not 44", "43 bytes")
}

func TestWhatAReceiverWouldRefuseIsNotEncoded(t *testing.T) {
	join := func(actor protocol.Actor, name string) protocol.Message {
		return protocol.Message{Type: protocol.TypeJoin, Player: protocol.Player{Actor: actor, Name: name}}
	}
	state := func(s protocol.State) protocol.Message {
		s.Actor = protocol.Mama
		return protocol.Message{Type: protocol.TypeState, State: s}
	}
	nan, infinity := float32(math.NaN()), float32(math.Inf(1))
	for _, tc := range []struct {
		message        protocol.Message
		cause, allowed string
	}{
		{protocol.Message{}, "type 0", "1 (JOIN), 2 (LEAVE) or 3 (STATE)"},
		{protocol.Message{Type: protocol.TypeState}, "actor 0", "1 (pepper) to 5 (laura)"},
		{join(6, "Ann"), "actor 6", "1 (pepper) to 5 (laura)"},
		{join(protocol.Nick, "A\x00n"), "U+0000", "printable UTF-8"},
		{state(protocol.State{Vehicle: 8}), "vehicle 8", "-1 (on foot) to 7"},
		{state(protocol.State{Position: protocol.Vector{2: nan}}), "position holds NaN", "finite"},
		{state(protocol.State{Direction: protocol.Vector{0: infinity}}), "direction holds +Inf", "finite"},
		{state(protocol.State{Up: protocol.Vector{2: -infinity}}), "up holds -Inf", "finite"},
		{state(protocol.State{Speed: nan}), "speed holds NaN", "finite"},
	} {
		out, err := tc.message.AppendBinary([]byte("kept"))
		checkNames(t, err, tc.cause, tc.allowed)
		if string(out) != "kept" {
			t.Errorf("%s: the buffer became %q", tc.cause, out)
		}
	}
}

func TestStateIsEncodedAndDecodedWithoutAllocating(t *testing.T) {
	buffer, extraBytes := make([]byte, 0, 256), make([]byte, protocol.MaxExtraBytes)
	allocations := testing.AllocsPerRun(100, func() {
		extra, err := protocol.MakeExtra(extraBytes)
		if err != nil {
			t.Fatal(err)
		}
		sent := protocol.Message{Type: protocol.TypeState, State: walker, Extra: extra}
		encoded, err := sent.AppendBinary(buffer)
		if err != nil {
			t.Fatal(err)
		}
		var got protocol.Message
		if err := got.UnmarshalBinary(encoded); err != nil || got != sent {
			t.Fatalf("the state changed on the way, error %v", err)
		}
	})
	if allocations != 0 {
		t.Errorf("got %v allocations, want none", allocations)
	}
}

func TestNamedValuesHaveTheGamesNumbers(t *testing.T) {
	checkNumbering(t, 1, "pepper,mama,papa,nick,laura,actor 6",
		protocol.Pepper, protocol.Mama, protocol.Papa, protocol.Nick, protocol.Laura, 6)
	checkNumbering(t, -2,
		"vehicle -2,on foot,helicopter,jetski,dune buggy,bike,skateboard,motorcycle,tow truck,ambulance,vehicle 8",
		-2, protocol.OnFoot, protocol.Helicopter, protocol.Jetski, protocol.DuneBuggy, protocol.Bike,
		protocol.Skateboard, protocol.Motorcycle, protocol.TowTruck, protocol.Ambulance, 8)
	checkNumbering(t, -2,
		"world -2,none,island,imain,icube,ireg,ielev,iisle,hosp,police,gmain,bldh,bldd,bldj,bldr,racc,racj,act2,act3,test,world 18",
		-2, protocol.NoWorld, protocol.Island, protocol.InfoCenter, protocol.InfoScores, protocol.InfoRegister,
		protocol.InfoElevator, protocol.InfoDoor, protocol.Hospital, protocol.PoliceStation, protocol.Garage,
		protocol.BuildHelicopter, protocol.BuildDuneBuggy, protocol.BuildJetski, protocol.BuildRaceCar,
		protocol.CarRace, protocol.JetskiRace, protocol.Act2, protocol.Act3, protocol.TestWorld, 18)
}

func checkNumbering[T ~int8 | ~uint8](t *testing.T, first int, names string, values ...T) {
	t.Helper()
	for i, name := range strings.Split(names, ",") {
		if got := values[i]; int(got) != first+i || fmt.Sprint(got) != name {
			t.Errorf("got %d (%v), want %d (%s)", got, got, first+i, name)
		}
	}
}

func TestActorsAreFoundByNameInAnyCase(t *testing.T) {
	for i, name := range []string{"pepper", "Mama", "PAPA", "nick", "laurA"} {
		if got, err := protocol.ParseActor(name); int(got) != i+1 {
			t.Errorf("%s: got %v, error %v", name, got, err)
		}
	}
}

func TestAPlayerWithoutANameShowsItsCharacters(t *testing.T) {
	for player, want := range map[protocol.Player]string{
		{Actor: protocol.Laura}:              "Laura",
		{Actor: protocol.Laura, Name: "ann"}: "ann",
		{}:                                   "",
	} {
		if got := player.DisplayName(); got != want {
			t.Errorf("%+v: got %q, want %q", player, got, want)
		}
	}
}

func TestTheGamesAddressesAreNotMemberIDs(t *testing.T) {
	for id, want := range map[protocol.MemberID]bool{0: false, 1: true, 0xFFFFFFFD: true, 0xFFFFFFFE: false, 0xFFFFFFFF: false} {
		if id.Valid() != want {
			t.Errorf("%#x: valid is %v, want %v", id, !want, want)
		}
	}
}
