package test

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"heddle/internal/compile"
	"heddle/internal/testenv"
)

var (
	shellBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)^```")
	// notRun are the lines that would run these tests again, or that need a tool which they do not install.
	notRun = regexp.MustCompile(`(?m)^(make demo|make test|go test|fpm|srun) .*$`)
)

// TestTheManualsCommandsWork runs each page's blocks in turn, among the files of testdata/manual.txtar that are for it.
func TestTheManualsCommandsWork(t *testing.T) {
	t.Parallel()
	pages, _ := filepath.Glob("../docs/*.md")
	archive, archiveErr := txtar.ParseFile("testdata/manual.txtar")
	root, rootErr := filepath.Abs("..")
	onCUDA, cudaErr := deviceEnv(compile.CUDA, 1)
	onOpenCL, err := deviceEnv(compile.OpenCL, 1)
	if err = errors.Join(archiveErr, rootErr, cudaErr, err); err != nil || len(pages) == 0 {
		t.Fatal(err)
	}
	for _, page := range append(pages, "../README.md") {
		name := strings.TrimSuffix(filepath.Base(page), ".md")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			text, err := os.ReadFile(page)
			err = errors.Join(err, os.Mkdir(dir+"/bin", 0o700), os.Symlink(root+"/bench", dir+"/bench"))
			for _, link := range []string{"heddle", "heddle-cc", "heddle-fc"} {
				err = errors.Join(err, os.Symlink(heddleBinary, filepath.Join(dir, "bin", link)))
			}
			for _, file := range archive.Files {
				if readers, path, _ := strings.Cut(file.Name, ": "); slices.Contains(strings.Fields(readers), name) {
					path = filepath.Join(dir, path)
					err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, file.Data, 0o700))
				}
			}
			if err != nil {
				t.Fatal(err)
			}
			env := slices.Concat(testenv.OpenMPI(), emulatorEnv(), onCUDA, onOpenCL,
				[]string{"HEDDLE=" + root, "HEDDLE_STRICT=1", "PATH=" + dir + "/bin:" + os.Getenv("PATH")})
			for _, block := range shellBlock.FindAllStringSubmatch(string(text), -1) {
				if _, err := execute(goTimeout, env, "sh", "-exc", `cd "$0"; rm -rf build`+"\n"+strings.ReplaceAll(notRun.ReplaceAllString(block[1], ""), " && ", "; "), dir); err != nil {
					t.Error(err)
				}
			}
		})
	}
}
