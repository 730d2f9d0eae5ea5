package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"

	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/air"
	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/trial"
)

// ownProgram stays this program even if its file is built anew meanwhile.
const ownProgram = "/proc/self/exe"

// task is the first argument of a worker: a process for one simulation, since ns-3 keeps its state in globals.
type task string

const (
	trialTask    task = "work-on-trial"
	capacityTask task = "work-on-capacity"
)

// serveIfWorker returns only if this process is no worker.
func serveIfWorker() {
	if len(os.Args) != 3 {
		return
	}
	switch task(os.Args[1]) {
	case trialTask:
		serve(func(plan trial.Plan) ([]trial.Result, error) { return trial.Run(plan, nil) })
	case capacityTask:
		serve(trial.MeasureCapacity)
	}
}

func serve[Question, Answer any](work func(Question) (Answer, error)) {
	var question Question
	var answer Answer
	err := json.Unmarshal([]byte(os.Args[2]), &question)
	if err == nil {
		answer, err = work(question)
	}
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(answer)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func runTrial(ctx context.Context, plan trial.Plan) ([]trial.Result, error) {
	return ask[[]trial.Result](ctx, trialTask, plan)
}

func runCapacity(ctx context.Context, network air.Network) (trial.Capacity, error) {
	return ask[trial.Capacity](ctx, capacityTask, network)
}

func ask[Answer any](ctx context.Context, t task, question any) (answer Answer, err error) {
	text, err := json.Marshal(question)
	if err != nil {
		return answer, err
	}
	var complaints bytes.Buffer
	worker := exec.CommandContext(ctx, ownProgram, string(t), string(text))
	worker.Env = append(os.Environ(), "GOMAXPROCS=1") // idle threads would spin on other workers' cores
	worker.Stderr = &complaints
	output, err := worker.Output()
	if err != nil {
		return answer, fmt.Errorf("%s %s: %w\n%.2000s", t, text, err, &complaints)
	}
	return answer, json.Unmarshal(output, &answer)
}
