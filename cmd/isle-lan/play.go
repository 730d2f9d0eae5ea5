package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/cli"
	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/game"
	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/isleini"
	"github.com/isle-lan/isle-lan/protocol"
)

type playOptions struct {
	network cli.Network
	ini     string            // empty until settled, for the game's usual file
	room    protocol.RoomName // empty until settled
	game    game.Game
}

func playCommand() *cobra.Command {
	var o playOptions
	cmd := &cobra.Command{
		Use:   "play [ROOM] [--ini PATH] [-- GAME COMMAND...]",
		Short: "Start LEGO Island in a room",
		Long: "Start LEGO Island with multiplayer on, in a room with everyone on the LAN who does the same.\n" +
			"The room is the one you name, else the one in isle.ini, else \"" + string(protocol.DefaultRoom) + "\".\n" +
			"The game gets a private copy of isle.ini; yours is never changed.",
		Example:               "  isle-lan play\n  isle-lan play den\n  isle-lan play -- ~/Games/isle/isle",
		DisableFlagsInUseLine: true,
		RunE:                  o.run,
	}
	cmd.Flags().Var(cli.Value("PATH", o.setINI), "ini", "the isle.ini to take settings from (default: the game's own)")
	o.network.AddFlags(cmd)
	return cmd
}

func (o *playOptions) setINI(path string) error {
	if o.ini = path; path == "" {
		return errors.New("give the path of an isle.ini")
	}
	return nil
}

func (o *playOptions) run(cmd *cobra.Command, args []string) error {
	if err := cmp.Or(o.parse(args, cmd.ArgsLenAtDash()), o.network.Check()); err != nil {
		return cli.Usagef("%w", err)
	}
	if o.game.Command == nil {
		var err error
		if o.game, err = game.Find(); err != nil {
			return fmt.Errorf("%w. Say where it is: isle-lan play -- PATH-TO-THE-GAME", err)
		}
	}
	settings, err := o.loadSettings(cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	if o.room == "" {
		room, err := settings.Room()
		if err != nil {
			return fmt.Errorf("%s, %w", o.ini, err)
		}
		o.room = cmp.Or(room, protocol.DefaultRoom)
	}
	warnOfLookalike(cmd.ErrOrStderr(), o.room)
	return o.play(cmd, settings)
}

// parse takes the room from before the dash, and the game's command from after it.
func (o *playOptions) parse(args []string, dash int) (err error) {
	if dash < 0 {
		dash = len(args)
	}
	rooms, command := args[:dash], args[dash:]
	if len(rooms) > 1 {
		return fmt.Errorf("unexpected argument %q: put -- before the game's command, and a room name with spaces in quotes", rooms[1])
	}
	if len(rooms) == 1 && len(command) == 0 && isPathOnDisk(rooms[0]) {
		return fmt.Errorf("%q is a path, not a room: put -- before the game's command, or --ini before an isle.ini", rooms[0])
	}
	if len(rooms) == 1 {
		if o.room, err = protocol.ParseRoomName(rooms[0]); err != nil {
			return err
		}
	}
	if len(command) == 0 {
		return nil
	}
	var gamesINI string
	if o.game, gamesINI, err = game.FromCommand(command); err != nil {
		return err
	}
	if o.ini != "" && gamesINI != "" && o.ini != gamesINI {
		return fmt.Errorf("--ini names both %s and %s: give one", o.ini, gamesINI)
	}
	o.ini = cmp.Or(o.ini, gamesINI)
	return nil
}

// isPathOnDisk wants a folder in the name, since the default room is also the
// name of the game's program.
func isPathOnDisk(text string) bool {
	_, err := os.Stat(text)
	return err == nil && filepath.Base(text) != text
}

// loadSettings does as the game does: it goes without the usual file, but not
// without one that the player named.
func (o *playOptions) loadSettings(notes io.Writer) (*isleini.File, error) {
	named := o.ini != ""
	o.ini = cmp.Or(o.ini, o.game.INIPath())
	settings, err := isleini.Load(o.ini)
	switch missing := errors.Is(err, os.ErrNotExist); {
	case missing && named:
		return nil, fmt.Errorf("there is no file %s: correct --ini, or leave it out to use %s", o.ini, o.game.INIPath())
	case missing:
		cli.Notef(notes, "there is no %s, so the game starts with its default settings; --ini names another file", o.ini)
		return &isleini.File{}, nil
	case err == nil && len(settings.Bytes()) == 0:
		cli.Notef(notes, "%s has no settings, so the game starts with its default ones", o.ini)
	}
	return settings, err
}

// lookalikes are no-break spaces, separate accents and full-width letters.
var lookalikes = regexp.MustCompile(`[\x{A0}\x{300}-\x{36F}\x{2000}-\x{200B}\x{202F}\x{3000}\x{FF01}-\x{FF5E}]`)

// warnOfLookalike is for a room that friends would read but not reach.
func warnOfLookalike(notes io.Writer, room protocol.RoomName) {
	if found := []rune(lookalikes.FindString(string(room))); len(found) > 0 {
		cli.Notef(notes, "the room's name has the character %U, so it is another room than one typed to look the same", found[0])
	}
}

func (o *playOptions) play(cmd *cobra.Command, settings *isleini.File) error {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	settings.Connect("ws://"+listener.Addr().String(), o.room)

	var status int
	stdout, stderr := cmd.OutOrStdout(), cmd.ErrOrStderr()
	log := newGatewayLog(stdout, stderr)
	// A game that has its socket plays on even if the listener fails.
	err = runGateway(listener, o.network, nil, log, func(<-chan error) (err error) {
		cli.Notef(stderr, "starting %s in room %q", o.game, o.room)
		status, err = o.game.Run(cmd.Context(), settings.Bytes(), stdout, stderr)
		return err
	})
	switch {
	case err != nil:
		return err
	case !log.entered && log.refused && status == 0:
		return cli.Failed // the game quits as if all were well
	case !log.entered && !log.refused:
		cli.Notef(stderr, "the game ended with status %d and never connected: check that it runs by itself, that it is a build with multiplayer, "+
			"and that the command is the game and not a launcher", status)
	}
	return cli.Status(status)
}
