package lookup_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/lookup"
)

func TestANameThatContainsTheTextIsSuggestedAfterATypo(t *testing.T) {
	const long = "NVIDIA Corporation GA100 [A100 PCIe 40GB]"
	names := []string{"T4", "L4", "L40S", "V620", "MI300X", "Flex 170", long, "H100"}
	nearest := lookup.Nearest(names, func(name string) int { return lookup.Distance("a100", name) })
	assert.Equal(t, []string{"H100", long}, nearest[:2])
}
