PYTHON ?= python3
STUDENTS ?= 30
BIN := $(CURDIR)/.venv/bin
PIP := "$(BIN)/python" -m pip install --quiet --constraint constraints.txt
PSETKIT := cd demo && "$(BIN)/psetkit"

.PHONY: install demo test lint bench programs

install: .venv/installed

# TORCH_INDEX names an index of torch builds, such as the one without CUDA.
# An editable install leaves out the file that turns on the Formgrader's extension, so it is copied.
.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) torch==2.13.0 $(if $(TORCH_INDEX),--no-deps --index-url $(TORCH_INDEX))
	$(PIP) --editable ".[dev]"
	cp psetkit/formgrader/psetkit.json .venv/etc/jupyter/jupyter_server_config.d/
	touch $@

# A copy of the course, so that no synthetic student enters the real gradebook.
demo: install
	rm -rf demo && mkdir demo && cp -R nbgrader_config.py source grader_tests demo
	$(call week,weekend1,q20)
	$(call week,ps1,q1-4c)
	@echo
	@echo "The class report:   $(CURDIR)/demo/exports/ps1/report.html"
	@echo "A student's page:   $(CURDIR)/demo/feedback/synthetic-0003/ps1/exercises.html"
	@echo
	@echo "To mark the class in your browser, run this and open the link that it prints:"
	@echo "  cd demo && ../.venv/bin/psetkit serve"

# Written answers are left for you to mark, so the export holds those grades back.
define week
	$(PSETKIT) release $1
	$(PSETKIT) simulate $1 --students $(STUDENTS) --lms canvas
	$(PSETKIT) collect $1 exports/$1/$1-canvas.zip --roster exports/$1/$1-canvas.csv
	$(PSETKIT) grade $1
	$(PSETKIT) mark $1
	$(PSETKIT) mark $1 $2
	$(PSETKIT) feedback $1
	$(PSETKIT) export $1 --gradebook exports/$1/$1-canvas.csv
	$(PSETKIT) report $1
endef

test: lint programs
	"$(BIN)/pytest" --numprocesses auto --dist loadfile

lint: install
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

# Some tests need these. As root on Debian they are installed. Elsewhere Playwright supplies
# Chromium, and the tests of a program that is missing are skipped.
PROGRAMS := chromium firefox-esr postgresql libreoffice-calc-nogui
programs: install
	@if [ "$$(id -u)" = 0 ] && command -v dpkg >/dev/null && ! dpkg -s $(PROGRAMS) >/dev/null 2>&1; \
		then apt-get update -qq && apt-get install -y -qq $(PROGRAMS) || true; fi
	@command -v chromium >/dev/null || "$(BIN)/playwright" install chromium

bench: install
	$(PIP) --editable ".[dev,bench]"
	"$(BIN)/python" -m benchmarks $(BENCH)
