package terragrunt

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// inEstate makes the working directory a folder called live that holds files.
func inEstate(t *testing.T, files map[string]string) (root string) {
	root = filepath.Join(resolved(t.TempDir()), "live")
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(root)
	for _, s := range []setting{programSetting, workingDirSetting, configSetting} {
		for _, name := range s.variables {
			t.Setenv(name, "")
		}
	}
	return root
}

func estateOf(t *testing.T, line string) *Estate {
	e, err := NewEstate(strings.Fields(line))
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestTitle(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a program there needs an extension")
	}
	root := inEstate(t, map[string]string{"bin/terragrunt": "", "infra/terragrunt/main.tf": ""})
	t.Setenv("PATH", filepath.Join(root, "bin"))
	for line, want := range map[string]string{
		"terragrunt|run|--all|--|apply|-var=a=CANARY":    "terragrunt apply",
		"/my tools/terragrunt_linux_amd64|run-all|plan":  "terragrunt plan",
		"terragrunt|CANARY":                              "terragrunt",
		"aws-vault|exec|test|--|terragrunt|destroy":      "terragrunt destroy",
		"bash|-c|cd live && terragrunt plan; echo done":  "terragrunt plan",
		"bash|-c|cd infra/terragrunt && terraform apply": "",
		"terraform|plan|-out|terragrunt_plan":            "",
	} {
		if got := Title(strings.Split(line, "|")); got != want {
			t.Errorf("%s is %q, want %q", line, got, want)
		}
	}
}

func TestDependencies(t *testing.T) {
	const common = "include \"common\" {\n path = \"${dirname(find_in_parent_folders(\"root.hcl\"))}/_common/app.hcl\"\n %s\n}\n"
	dependency := func(name, attrs string) string { return fmt.Sprintf("dependency %q {\n%s\n}\n", name, attrs) }
	for name, test := range map[string]struct{ config, want string }{
		"none":                 {`inputs = { a = run_cmd("false") }`, "[]"},
		"both kinds of block":  {dependency("a", `config_path = "../vpc"`) + `dependencies { paths = ["../db", "../vpc/"] }`, "[prod/db prod/vpc]"},
		"a file":               {dependency("a", `config_path = "../vpc/terragrunt.hcl"`), "[prod/vpc]"},
		"from the repository":  {dependency("a", `config_path = "${get_repo_root()}/prod/db"`), "[prod/db]"},
		"locals in any order":  {"locals {\n a = format(\"../%s\", local.b)\n b = \"db\"\n c = run_cmd(\"x\")\n}\n" + dependency("a", `config_path = local.a`), "[prod/db]"},
		"a stack's values":     {dependency("a", `config_path = values.vpc`), "[prod/vpc]"},
		"disabled":             {dependency("a", "config_path = \"../vpc\"\nenabled = false"), "[]"},
		"included":             {fmt.Sprintf(common, ""), "[prod/vpc]"},
		"included and exposed": {fmt.Sprintf(common, "expose = true") + dependency("b", `config_path = include.common.locals.db`), "[prod/db prod/vpc]"},
		"replaced":             {fmt.Sprintf(common, "") + dependency("net", `config_path = "../db"`), "[prod/db prod/vpc]"},
		"replaced deeply":      {fmt.Sprintf(common, `merge_strategy = "deep"`) + dependency("net", `config_path = "../db"`), "[prod/db]"},
		"merged deeply":        {fmt.Sprintf(common, `merge_strategy = "deep"`) + dependency("net", `skip_outputs = true`), "[prod/vpc]"},
		"not merged":           {fmt.Sprintf(common, `merge_strategy = "no_merge"`), "[]"},

		"from a command":    {dependency("a", `config_path = "../vpc"`) + dependency("b", `config_path = run_cmd("x")`), "unknown"},
		"perhaps disabled":  {dependency("a", "config_path = \"../vpc\"\nenabled = feature.x.value"), "unknown"},
		"not a unit":        {dependency("a", `config_path = "../nowhere"`), "unknown"},
		"a missing include": {`include { path = find_in_parent_folders("missing.hcl") }`, "unknown"},
		"a bad call":        {dependency("a", `config_path = dirname()`), "unknown"},
		"no paths":          {`dependencies {}`, "unknown"},
		"broken":            {`dependency {`, "unknown"},
	} {
		t.Run(name, func(t *testing.T) {
			root := inEstate(t, map[string]string{
				".git/HEAD": "", "root.hcl": "", "prod/vpc/terragrunt.hcl": "", "prod/db/terragrunt.hcl": "",
				"_common/app.hcl":         "locals { db = \"${get_parent_terragrunt_dir()}/../prod/db\" }\n" + dependency("net", `config_path = "${get_terragrunt_dir()}/../vpc"`),
				"prod/app/terragrunt.hcl": test.config, "prod/app/terragrunt.values.hcl": `vpc = "../vpc"`,
			})
			unit := estateOf(t, "terragrunt plan").UnitAt(filepath.Join(root, "prod/app"))
			got := fmt.Sprint(unit.DependsOn)
			if !unit.OrderKnown && unit.DependsOn == nil {
				got = "unknown"
			}
			if got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestTheUnitOfAWorkingDirectory(t *testing.T) {
	root := inEstate(t, map[string]string{"prod/vpc/terragrunt.hcl": "", "plain/main.tf": ""})
	vpc := filepath.Join(root, "prod/vpc")
	copied := filepath.Join(hashOf(vpc), hashOf("source"), "modules/vpc")
	for _, test := range []struct{ line, dir, want string }{
		{"terragrunt plan", vpc, "prod/vpc terragrunt"},
		{"terragrunt plan", filepath.Join(vpc, cacheFolder, copied), "prod/vpc terragrunt"},
		{"terragrunt plan", filepath.Join(vpc, cacheFolder, "1234"), "prod/vpc terragrunt"},
		{"terragrunt plan", filepath.Join(root, "../downloads", copied), "prod/vpc terragrunt"},
		{"terragrunt plan", filepath.Join(root, cacheFolder, copied), "prod/vpc terragrunt"},
		{"terragrunt plan --working-dir prod", vpc, "vpc terragrunt"},
		{"terragrunt plan --terragrunt-working-dir=prod/vpc", vpc, "vpc terragrunt"},
		{"deploy.sh --working-dir prod", vpc, "prod/vpc terragrunt"},
		{"deploy.sh", filepath.Join(root, "plain"), "plain "},
		{"deploy.sh", root, "live "},
	} {
		if unit := estateOf(t, test.line).UnitAt(test.dir); unit.Name+" "+unit.Launcher != test.want {
			t.Errorf("%+v: got %+v", test, unit)
		}
	}
}

func TestRedirect(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("nothing stands in there")
	}
	const tofu, terraform = `terraform_binary = "/opt/tofu"`, `terraform_binary = "/opt/terraform"`
	for _, test := range []struct{ line, env, a, b, want string }{
		{"terragrunt plan", "", "", "", "terragrunt plan [] []"},
		{"terragrunt plan --tf-path /opt/x", "", tofu, tofu, "terragrunt plan --tf-path </opt/x> [] [/opt/x]"},
		{"terragrunt run-all plan --terragrunt-tfpath=x", "", "", "", "terragrunt run-all plan --terragrunt-tfpath=<x> [] [x]"},
		{"terragrunt plan", "TERRAGRUNT_TFPATH", tofu, tofu, "terragrunt plan [TERRAGRUNT_TFPATH=</opt/env>] [/opt/env]"},
		{"deploy.sh --tf-path /opt/x", "TG_TF_PATH", "", "", "deploy.sh --tf-path /opt/x [TG_TF_PATH=</opt/env>] [/opt/env]"},
		{"terragrunt plan", "", tofu, tofu, "terragrunt plan [TG_TF_PATH=</opt/tofu>] [/opt/tofu]"},
		{"terragrunt plan", "", tofu, terraform, "terragrunt plan [] []"},
		{"terragrunt plan", "", tofu, "", "terragrunt plan [] []"},
		{"terragrunt plan", "", tofu, `terraform_binary = run_cmd("x")`, "terragrunt plan [] []"},
		{"terragrunt plan", "", tofu, `terraform_binary = "tofu1.9"`, "terragrunt plan [] [tofu1.9]"},
	} {
		inEstate(t, map[string]string{"a/terragrunt.hcl": test.a, "b/terragrunt.hcl": test.b})
		if test.env != "" {
			t.Setenv(test.env, "/opt/env")
		}
		var asked []string
		args, env := estateOf(t, test.line).Redirect(strings.Fields(test.line), func(program string) string {
			asked = append(asked, program)
			return "<" + program + ">"
		})
		if got := fmt.Sprintf("%s %s %s", strings.Join(args, " "), env, asked); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}
