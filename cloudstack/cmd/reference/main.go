// Command reference writes the manual's page for each resource and data source, from its schema and its example.
// Run it in the top directory, through make docs.
package main

import (
	"log"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack"
)

func main() {
	if err := writePages("website"); err != nil {
		log.Fatal(err)
	}
}

// A section is the resources or the data sources of the manual.
type section struct{ title, pages, examples, exampleFile string }

var (
	resources = section{"Resource", "r", "resources", "resource.tf"}
	sources   = section{"Data Source", "d", "data-sources", "data-source.tf"}
)

func writePages(website string) error {
	layout, err := template.ParseFiles(filepath.Join(website, "reference.md.tmpl"))
	if err != nil {
		return err
	}
	for _, group := range cloudstack.Groups() {
		for s, types := range map[section]map[string]*schema.Resource{resources: group.Resources,
			sources: group.Sources} {
			for name, built := range types {
				if err := s.write(website, layout, newPage(name, s.title, group.Subcategory, built)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (s section) write(website string, layout *template.Template, p page) (err error) {
	examples := filepath.Join(website, "examples", s.examples, p.Name)
	if p.Example, err = readText(examples, s.exampleFile); err != nil {
		return err
	}
	if s == resources {
		if p.Import, err = readText(examples, "import.sh"); err != nil {
			return err
		}
	}
	var text strings.Builder
	if err := layout.Execute(&text, p); err != nil {
		return err
	}
	dir := filepath.Join(website, "docs", s.pages)
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, strings.TrimPrefix(p.Name, "cloudstack_")+".md"), []byte(text.String()),
		0o600)
}

func readText(dir, name string) (string, error) {
	content, err := os.ReadFile(filepath.Join(dir, name))
	return strings.TrimSpace(string(content)), err
}
