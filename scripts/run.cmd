@echo off
rem Runs its arguments in the checkout's own environment, which it makes on first use.
setlocal
set EWN_LAUNCHER=
if defined PYTHON goto run
rem Python from python.org is often not in PATH, but its launcher is.
set PYTHON=python
python -S -c pass >nul 2>nul
if not %errorlevel% == 0 set PYTHON=py
:run
"%PYTHON%" -S "%~dp0launch.py" %*
exit /b %errorlevel%
