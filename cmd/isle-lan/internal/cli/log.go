package cli

import (
	"context"
	"io"
	"log/slog"
	"slices"
	"strings"
)

// Warnings returns a logger that prints warnings and errors to w as plain
// lines, each in one Write, which may come from any goroutine.
func Warnings(w io.Writer) *slog.Logger {
	return slog.New(warningHandler{w: w})
}

type warningHandler struct {
	w       io.Writer
	details []string
}

func (warningHandler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn
}

func (h warningHandler) Handle(_ context.Context, record slog.Record) error {
	details := slices.Clone(h.details)
	for attr := range record.Attrs {
		details = append(details, detail(attr))
	}
	if len(details) == 0 {
		Notef(h.w, "%s", record.Message)
	} else {
		Notef(h.w, "%s (%s)", record.Message, strings.Join(details, ", "))
	}
	return nil
}

func (h warningHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.details = slices.Clone(h.details)
	for _, attr := range attrs {
		h.details = append(h.details, detail(attr))
	}
	return h
}

// WithGroup flattens groups, which mean nothing to a player.
func (h warningHandler) WithGroup(string) slog.Handler { return h }

func detail(attr slog.Attr) string {
	return attr.Key + " " + attr.Value.Resolve().String()
}
