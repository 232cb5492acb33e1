package install

import (
	"context"
	"errors"
	"os"
	"os/exec"

	"chief/internal/app/config"
	"chief/internal/connector/model"
)

// ModelChoice is a model that this machine seems to have.
type ModelChoice struct {
	Title  string
	Config model.Config
}

// ModelChoices looks for programs and keys. It calls nothing.
func ModelChoices() []ModelChoice {
	var found []ModelChoice
	for _, login := range model.Logins {
		c := ModelChoice{login.Title, login.Config}
		// A service has a short PATH, so the whole path is kept.
		if path, err := exec.LookPath(c.Config.Command); err == nil {
			c.Config.Command = path
			found = append(found, c)
		}
	}
	if os.Getenv("ANTHROPIC_API_KEY") != "" {
		found = append(found, ModelChoice{
			"the Anthropic API, with ANTHROPIC_API_KEY", model.Config{
				Engine:  model.Anthropic,
				BaseURL: os.Getenv("ANTHROPIC_BASE_URL"),
			},
		})
	}
	if os.Getenv("OPENAI_API_KEY") != "" {
		found = append(found, ModelChoice{"the OpenAI API, with OPENAI_API_KEY", model.Config{Engine: model.OpenAI}})
	}
	if _, err := exec.LookPath("ollama"); err == nil {
		found = append(found, ModelChoice{
			"Ollama, on this machine", model.Config{Engine: model.OpenAI, BaseURL: "http://127.0.0.1:11434/v1"},
		})
	}
	return found
}

// ConnectModel saves a model under a name, once it has answered a test message.
func (in Installer) ConnectModel(ctx context.Context, name string, chosen model.Config) error {
	engine, err := model.New(chosen)
	if err != nil {
		return err
	}
	if err := in.app.TryModel(ctx, engine); err != nil {
		return errors.Join(errors.New("the model did not answer, so nothing was saved"), err)
	}
	return config.SetTable(in.app.Options.Dirs, chosen, "models", name)
}
