package cloudstack

import (
	"os"
	"runtime/debug"
	"slices"
	"strings"
)

// gcPercent lets the heap triple between collections. A plan makes much garbage and keeps little.
const gcPercent = 200

// TuneProcess sets what the user's environment leaves open. Call it before the provider is served.
func TuneProcess() error {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	if wantsLogs(os.Environ()) {
		return nil
	}
	// By default the SDK sends every trace line to the CLI, which parses it and throws it away.
	return os.Setenv("TF_LOG_SDK", "off")
}

func wantsLogs(environment []string) bool {
	return slices.ContainsFunc(environment, func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "TF_LOG") && value != ""
	})
}
