package compute

import (
	"encoding/base64"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func TestUserDataSpellings(t *testing.T) {
	const text = "#cloud-config\nhostname: ids\n"
	for name, written := range map[string]string{
		"text":           text,
		"Base64":         "I2Nsb3VkLWNvbmZpZwpob3N0bmFtZTogaWRzCg==",
		"wrapped Base64": " I2Nsb3VkLWNvbmZp\r\nZwpob3N0bmFtZTogaWRzCg==\r\n",
	} {
		assert.Equal(t, text, string(tf.DecodeUserData(written)), name)
	}
	assert.True(t, standsFor("43c18d33881b72ac8006a69077d8aa2573f3aa8e", []byte(text)),
		"the official provider's hash of the Base64")
	assert.False(t, standsFor(digest(text), []byte(text+" ")))
	assert.False(t, standsFor(digest(text), nil))
	assert.False(t, standsFor("", []byte(text)))
}

func FuzzUserData(f *testing.F) {
	f.Add("#!/bin/sh\r\n")
	f.Add("H4sIAAAAAAAA/w==")
	f.Fuzz(func(t *testing.T, written string) {
		onServer, err := base64.StdEncoding.DecodeString(tf.EncodeUserData(written))
		require.NoError(t, err)
		assert.True(t, standsFor(written, onServer))
		assert.True(t, standsFor(digest(string(onServer)), tf.DecodeUserData(written)),
			"what a refresh stores plans no change")
	})
}

func TestFlattenVariables(t *testing.T) {
	assert.Equal(t, map[string]string{"a": "1, 2", "b": "x=y"},
		flattenVariables(map[string]string{"a": "1"}, "{a=1, 2, b=x=y}"))
	assert.Empty(t, flattenVariables(map[string]string{"a": "1"}, ""))
}

func FuzzFlattenVariables(f *testing.F) {
	f.Add("a, b=c", "}")
	f.Fuzz(func(t *testing.T, first, second string) {
		stored := map[string]string{"one": first, "two": second}
		assert.Equal(t, stored, flattenVariables(stored, "{two="+second+", one="+first+"}"))
	})
}
