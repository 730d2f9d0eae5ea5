package main

import (
	"testing"

	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m) }
