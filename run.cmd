@echo off
rem Runs a command in the checkout's own environment. This only finds a Python for bootstrap.py.
setlocal
set starter="%PYTHON%"
if defined PYTHON goto start

rem Each is tried, because Windows has a python.exe that only advertises its store.
set starter=python
python -S -c "import sys; sys.exit(sys.hexversion < 0x3080000)" >nul 2>nul
if "%errorlevel%"=="0" goto start
set starter=py -3
py -3 -S -c "import sys; sys.exit(sys.hexversion < 0x3080000)" >nul 2>nul
if "%errorlevel%"=="0" goto start
set starter=uv run --no-project --isolated --python 3.13
uv --version >nul 2>nul
if "%errorlevel%"=="0" goto start
echo jrg needs Python. Install Python 3.13 from https://www.python.org/downloads/, and run the same command again. 1>&2
exit /b 2

:start
%starter% "%~dp0bootstrap.py" %*
exit /b %errorlevel%
