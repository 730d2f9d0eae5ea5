// Package players turns the 15 states a second of each remote player into a
// pose for every frame, and says when the local player's state is worth sending.
//
// A game loop gives a [Tracker] every event of its [lan.Session] and draws what
// [Tracker.Poses] returns. It sends its own state whenever [Pacer.Due] says so.
// Neither reads a clock nor starts a goroutine.
package players
