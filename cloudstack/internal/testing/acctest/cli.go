package acctest

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// cliPath returns the CLI under test: TF_ACC_TERRAFORM_PATH, or else terraform or tofu from PATH.
var cliPath = sync.OnceValues(func() (string, error) {
	terraform, _ := exec.LookPath("terraform")
	tofu, _ := exec.LookPath("tofu")
	if path := cmp.Or(os.Getenv("TF_ACC_TERRAFORM_PATH"), terraform, tofu); path != "" {
		return path, nil
	}
	return "", errors.New("neither terraform nor tofu is on PATH: run make testacc, which gets one")
})

// Root returns the top directory of the checkout.
var Root = sync.OnceValues(func() (string, error) {
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	return filepath.Dir(strings.TrimSpace(string(goMod))), err
})

// providerDir returns a directory with the provider's binary: CLOUDSTACK_TEST_PROVIDER_DIR, which make testacc sets
// after building it once, or else bin/ after bringing it up to date.
var providerDir = sync.OnceValues(func() (string, error) {
	if dir := os.Getenv("CLOUDSTACK_TEST_PROVIDER_DIR"); dir != "" {
		return dir, nil
	}
	root, err := Root()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, "bin")
	//nolint:gosec // A path in the checkout.
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", dir+string(filepath.Separator), ".")
	build.Dir = root
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the provider: %w\n%s", err, output)
	}
	return dir, nil
})

// cliConfig makes the CLI use the binary in dir under our address, without an init and without any registry.
func cliConfig(dir string) string {
	return fmt.Sprintf("provider_installation {\n  dev_overrides {\n    %q = %q\n  }\n}\n", address, dir)
}

const address = "localdomain/provider/cloudstack"
