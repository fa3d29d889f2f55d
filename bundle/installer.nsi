; The Windows installer, for one user and with no administrator. bundle/build defines VERSION and ROOT.

; Wine without its 32-bit half runs only the first. NSIS's own release for Windows has only the second.
!if /FileExists "${NSISDIR}\Stubs\lzma_solid-amd64-unicode"
  Target amd64-unicode
!else
  Target x86-unicode
!endif
SetCompressor /SOLID lzma
RequestExecutionLevel user
ManifestDPIAware true

!include LogicLib.nsh
!include MUI2.nsh

; The chronicles are in $LOCALAPPDATA\vitae, which nothing here touches.
!define FOLDER "$LOCALAPPDATA\Programs\Vitae"
!define LAUNCHER "${FOLDER}\Start Vitae.exe"
!define SHORTCUT "$SMPROGRAMS\Vitae.lnk"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\Vitae"
!define FROZEN "${ROOT}\build\bundle\windows\frozen\vitae"

Name "Vitae"
OutFile "${ROOT}\dist\vitae-windows-setup.exe"
BrandingText "Vitae ${VERSION}"
InstallDir "${FOLDER}"

Var WasRunning

!define MUI_ICON "vitae.ico"
!define MUI_UNICON "vitae.ico"
!define MUI_WELCOMEPAGE_TEXT "This installs Vitae ${VERSION} for you alone, and adds it to the Start menu.$\n$\nIf you \
  have Vitae already, your chronicles are kept. If it is running, it backs up, quits, and starts again."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!define MUI_FINISHPAGE_RUN
!define MUI_FINISHPAGE_RUN_TEXT "Start Vitae"
!define MUI_FINISHPAGE_RUN_FUNCTION StartVitae
!define MUI_PAGE_CUSTOMFUNCTION_SHOW OfferOnlyIfStopped
!insertmacro MUI_PAGE_FINISH
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes the program. Your chronicles and their backups are kept."
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Windows cannot replace a file that is in use.
!macro QuitVitae
  ${If} ${FileExists} "${FOLDER}\vitae.exe"
    DetailPrint "Asking Vitae to back up and quit"
    nsExec::ExecToStack '"${FOLDER}\vitae.exe" app --quit --json'
    Pop $0
    Pop $1
    ; Its exit code is not heeded, so that a damaged copy can be replaced. RemoveProgram stops if it still runs.
    StrLen $2 $1
    ${For} $3 0 $2
      StrCpy $4 $1 19 $3
      ${If} $4 == '"was_running": true'
        StrCpy $WasRunning 1
      ${EndIf}
    ${Next}
  ${EndIf}
!macroend

!macro RemoveProgram
  ; The app's last process may take a moment to end. Nothing else goes until it has.
  StrCpy $0 0
  ${Do}
    Delete "${FOLDER}\vitae.exe"
    ${IfNot} ${FileExists} "${FOLDER}\vitae.exe"
      ${Break}
    ${EndIf}
    Sleep 250
    IntOp $0 $0 + 1
    ${If} $0 >= 40
      StrCpy $0 0
      ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL "Vitae is still running. Press Quit on its page, or close the \
        terminal that runs it, and try again." /SD IDCANCEL IDRETRY`
        Abort "Vitae is still running. Nothing was changed."
      ${EndIf}
    ${EndIf}
  ${Loop}
  Delete "${LAUNCHER}"
  Delete "${FOLDER}\LICENCES.txt"
  ; Only the program's own libraries are in here.
  RMDir /r "${FOLDER}\_internal"
!macroend

Function StartVitae
  ; The app and its browser would otherwise keep the program's folder in use.
  SetOutPath "$PROFILE"
  Exec '"${LAUNCHER}"'
FunctionEnd

Function OfferOnlyIfStopped
  ${If} $WasRunning == 1
    SendMessage $mui.FinishPage.Run ${BM_SETCHECK} ${BST_UNCHECKED} 0
    ShowWindow $mui.FinishPage.Run ${SW_HIDE}
  ${EndIf}
FunctionEnd

Section
  !insertmacro QuitVitae
  !insertmacro RemoveProgram
  SetOutPath "${FOLDER}"
  File /r "${FROZEN}\*"
  File "${FROZEN}\_internal\LICENCES.txt"
  WriteUninstaller "${FOLDER}\Uninstall.exe"

  ; This is the folder that the shortcut starts in.
  SetOutPath "$PROFILE"
  CreateShortcut "${SHORTCUT}" "${LAUNCHER}"
  WriteRegStr HKCU "${LISTING}" DisplayName "Vitae"
  WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${LISTING}" DisplayIcon "${LAUNCHER}"
  WriteRegStr HKCU "${LISTING}" InstallLocation "${FOLDER}"
  WriteRegStr HKCU "${LISTING}" UninstallString '"${FOLDER}\Uninstall.exe"'
  WriteRegDWORD HKCU "${LISTING}" NoModify 1
  WriteRegDWORD HKCU "${LISTING}" NoRepair 1

  ${If} $WasRunning == 1
    Call StartVitae
  ${EndIf}
SectionEnd

Section Uninstall
  !insertmacro QuitVitae
  !insertmacro RemoveProgram
  Delete "${SHORTCUT}"
  DeleteRegKey HKCU "${LISTING}"
  Delete "${FOLDER}\Uninstall.exe"
  ; It stays if the user has put anything in it.
  RMDir "${FOLDER}"
SectionEnd
