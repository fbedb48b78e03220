// Command cloudstack-transcript records a conversation with a CloudStack server on a loopback address, or replays one.
// The simulator's tests replay what it records.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/transcript"
)

const usage = `usage:
  cloudstack-transcript record PROBE TRANSCRIPT   run a probe twice, and write what the server answered
  cloudstack-transcript replay TRANSCRIPT...      print where the server answers differently

CLOUDSTACK_API_URL, CLOUDSTACK_API_KEY and CLOUDSTACK_SECRET_KEY name a test server on this machine.
A probe has one request a line, and removes what it makes:
  {"note": "the zone", "command": "listZones", "as": "zones", "vary": ["gputotal"]}
  {"note": "its pods", "command": "listPods", "params": {"zoneid": "${zones.zone.0.id}"}, "until": {"count": "1"}}`

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string, out io.Writer) error {
	recording := len(args) == 3 && args[0] == "record"
	if !recording && (len(args) < 2 || args[0] != "replay") {
		return errors.New(usage)
	}
	client, err := transcript.Connect(
		os.Getenv("CLOUDSTACK_API_URL"), os.Getenv("CLOUDSTACK_API_KEY"), os.Getenv("CLOUDSTACK_SECRET_KEY"))
	switch {
	case err != nil:
		return fmt.Errorf("CLOUDSTACK_API_URL: %w", err)
	case recording:
		return record(client, args[1], args[2], out)
	}
	var failures []error
	for _, path := range args[1:] {
		failures = append(failures, replay(client, path, out))
	}
	return errors.Join(failures...)
}

func record(client *transcript.Client, probePath, path string, out io.Writer) error {
	probe, err := transcript.Read[transcript.ProbeStep](probePath)
	if err != nil {
		return err
	}
	if err := checkKeys(client); err != nil {
		return err
	}
	steps, err := client.Record(probe)
	if err != nil {
		return err
	}
	text, err := transcript.Encode(steps)
	if err != nil {
		return err
	}
	//nolint:gosec // The user names the file.
	if err := os.WriteFile(path, []byte(transcript.Placeholders{}.Replace(text)), 0o600); err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "%s: recorded %d steps\n", path, len(steps))
	return err
}

// checkKeys prevents a transcript in which every answer is the refusal of the keys.
func checkKeys(client *transcript.Client) error {
	answer, err := client.Exchange("listCapabilities", nil)
	if refusal, refused := answer.Result()["errortext"]; refused {
		return fmt.Errorf("check CLOUDSTACK_API_KEY and CLOUDSTACK_SECRET_KEY: %v", refusal)
	}
	return err
}

func replay(client *transcript.Client, path string, out io.Writer) error {
	steps, err := transcript.Read[transcript.Step](path)
	if err != nil {
		return err
	}
	_, differences, err := client.Replay(steps)
	failures := []error{err}
	for _, difference := range differences {
		failures = append(failures, errors.New(difference.String()))
	}
	if err := errors.Join(failures...); err != nil {
		return fmt.Errorf("%s:\n%w", path, err)
	}
	_, err = fmt.Fprintf(out, "%s: all %d steps match\n", path, len(steps))
	return err
}
