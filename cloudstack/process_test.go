package cloudstack

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnyLogSettingKeepsTheLogsOfTheSDK(t *testing.T) {
	for _, entry := range []string{"TF_LOG=trace", "TF_LOG_PROVIDER=debug", "TF_LOG_SDK_PROTO_DATA_DIR=data"} {
		assert.True(t, wantsLogs([]string{"HOME=home", entry}), entry)
	}
	assert.False(t, wantsLogs([]string{"HOME=home", "TF_LOG="}))
}
