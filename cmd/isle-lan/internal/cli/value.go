package cli

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/pflag"
)

// Value is a flag that calls set for each use. The help shows placeholder.
func Value(placeholder string, set func(string) error) pflag.Value {
	return value{placeholder, set}
}

type value struct {
	placeholder string
	set         func(string) error
}

func (v value) Set(text string) error { return v.set(text) }
func (v value) Type() string          { return v.placeholder }
func (v value) String() string        { return "" }

// Number is a flag for a whole number from least to most.
func Number[T int | uint16](target *T, least, most T) pflag.Value {
	return Value("N", func(text string) error {
		n, err := strconv.Atoi(text)
		if err != nil || n < int(least) || n > int(most) {
			return fmt.Errorf("use a whole number from %d to %d", least, most)
		}
		*target = T(n)
		return nil
	})
}

// Duration is a flag for a time above zero.
func Duration(target *time.Duration) pflag.Value {
	return Value("DURATION", func(text string) error {
		d, err := time.ParseDuration(text)
		if err != nil || d <= 0 {
			return errors.New("use a time above zero with its unit, such as 500ms, 30s or 2m")
		}
		*target = d
		return nil
	})
}
