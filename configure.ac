AC_PREREQ([2.69])
AC_INIT([aslcheck], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([build-aux/m4])
AC_CONFIG_SRCDIR([properties/model.asl])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
dnl Link-time optimisation, which some distributions ask for, drops the probe's symbols that are made in assembly.
AS_CASE([$CFLAGS], [*-flto*], [CFLAGS="$CFLAGS -fno-lto"])
AM_PROG_AR
AC_CHECK_TOOL([OBJCOPY], [objcopy])
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG

dnl AC_PROG_YACC would choose "bison -y", which rejects the grammar's typed values.
AC_CHECK_PROGS([YACC], ["bison -o y.tab.c"])
AC_CHECK_PROGS([LEX], [flex])
AC_SUBST([LEX_OUTPUT_ROOT], [lex.yy])
AS_IF([test -z "$YACC" || test -z "$LEX"], [AC_MSG_ERROR([bison (3.6 or later) and flex are needed])])

PKG_CHECK_MODULES([ENGINE], [libxml-2.0 zlib jansson])
AC_CHECK_LIB([csv], [csv_parse], [ENGINE_LIBS="$ENGINE_LIBS -lcsv"], [AC_MSG_ERROR([libcsv was not found; Debian's package is libcsv-dev])])
PKG_CHECK_MODULES([DW], [libdw libelf])
PKG_CHECK_MODULES([CAPSTONE], [capstone >= 4.0])

dnl The loader takes 3 ms to relocate Capstone's tables, at every start. In an executable at a fixed address it has none.
AC_ARG_WITH([static-capstone],
    [AS_HELP_STRING([--without-static-capstone], [use the shared Capstone, and let the command be position-independent])])
AC_SUBST([COMMAND_CAPSTONE_LIBS], [$CAPSTONE_LIBS])
capstone_folder=$($PKG_CONFIG --variable=libdir capstone 2>/dev/null)
AS_IF([test "$with_static_capstone" != no && test -f "$capstone_folder/libcapstone.a" &&
       test "$CAPSTONE_LIBS" = "$($PKG_CONFIG --libs capstone)"], [
    plain_libs=$LIBS
    LIBS="-no-pie $capstone_folder/libcapstone.a"
    AC_CHECK_FUNC([cs_open], [COMMAND_CAPSTONE_LIBS=$LIBS])
    LIBS=$plain_libs])

PKG_CHECK_MODULES([HWLOC], [hwloc >= 2.0])
AC_CHECK_LIB([stdc++], [__cxa_demangle], [AC_SUBST([DEMANGLE_LIBS], [-lstdc++])],
    [AC_MSG_ERROR([libstdc++ is needed, to demangle C++ names; install g++])])

AC_ARG_WITH([libedit], [AS_HELP_STRING([--without-libedit], [no history or completion at the query prompt])])
AS_IF([test "$with_libedit" != no], [PKG_CHECK_MODULES([EDIT], [libedit], [have_libedit=yes], [have_libedit=no])])
AS_IF([test "$have_libedit" = yes], [AC_DEFINE([HAVE_LIBEDIT], [1], [The query prompt uses libedit.])])

AC_ARG_WITH([libiberty], [AS_HELP_STRING([--without-libiberty], [leave Rust's names as the linker has them])])
AS_IF([test "$with_libiberty" != no],
    [AC_CHECK_HEADER([libiberty/demangle.h], [AC_CHECK_LIB([iberty], [rust_demangle], [have_libiberty=yes])])])
AS_IF([test "$have_libiberty" = yes], [
    DEMANGLE_LIBS="$DEMANGLE_LIBS -liberty"
    AC_DEFINE([HAVE_LIBIBERTY], [1], [libiberty reads Rust's names.])])

dnl The header lies among clang's own, which must come last so as not to replace this compiler's.
AC_ARG_WITH([ompt], [AS_HELP_STRING([--with-ompt=FOLDER], [where omp-tools.h is; "no" leaves out LLVM's and Intel's runtimes])])
AC_MSG_CHECKING([for omp-tools.h])
ompt_folder=no
AS_IF([test "$with_ompt" != no], [
    for folder in "$with_ompt" "$(clang -print-resource-dir 2>/dev/null)/include" /usr/include /usr/local/include \
        /usr/lib/llvm-*/lib/clang/*/include /usr/lib*/clang/*/include; do
        AS_IF([test -f "$folder/omp-tools.h"], [ompt_folder=$folder; break])
    done])
AC_MSG_RESULT([$ompt_folder])
AS_IF([test "$ompt_folder" != no], [AC_SUBST([OMPT_CPPFLAGS], ["-idirafter $ompt_folder"])
    AC_DEFINE([HAVE_OMPT], [1], [LLVM's and Intel's runtimes are recorded.])])
AM_CONDITIONAL([HAVE_OMPT], [test "$ompt_folder" != no])

dnl Only the header is needed: the library is loaded when --counters asks for it.
AC_ARG_WITH([papi], [AS_HELP_STRING([--without-papi], [no --counters])])
AS_IF([test "$with_papi" != no], [PKG_CHECK_MODULES([PAPI], [papi], [:], [:])
    plain_cppflags=$CPPFLAGS
    CPPFLAGS="$CPPFLAGS $PAPI_CFLAGS"
    AC_CHECK_HEADER([papi.h], [have_papi=yes])
    CPPFLAGS=$plain_cppflags])
AS_IF([test "$have_papi" = yes], [AC_DEFINE([HAVE_PAPI], [1], [--counters works.])])
AM_CONDITIONAL([HAVE_PAPI], [test "$have_papi" = yes])

AC_ARG_WITH([otf2], [AS_HELP_STRING([--without-otf2], [no traces])])
AS_IF([test "$with_otf2" != no], [PKG_CHECK_MODULES([OTF2], [otf2 >= 3.0], [have_otf2=yes], [have_otf2=no])])
AS_IF([test "$have_otf2" = yes], [AC_DEFINE([HAVE_OTF2], [1], [Traces are read and written.])])
AM_CONDITIONAL([HAVE_OTF2], [test "$have_otf2" = yes])

dnl gcc clears small structures with "rep stos", which takes longer to start than most of the probe's events take.
plain_cflags=$CFLAGS
CFLAGS="$CFLAGS -Werror -mstringop-strategy=libcall"
AC_COMPILE_IFELSE([AC_LANG_PROGRAM([])], [AC_SUBST([PROBE_TUNING], [-mstringop-strategy=libcall])])
CFLAGS=$plain_cflags

PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])
AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build all but the probe with ASan and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
    [AC_SUBST([SANITIZERS], ["-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"])])

AC_CONFIG_FILES([Makefile aslcheck.pc])
AC_OUTPUT

report() {
    AS_IF([test "$2" = no || test -z "$2"], [echo "  $1: off (for it, $3, and give no --without)"], [echo "  $1: on"])
}
echo
echo "aslcheck $VERSION"
report "LLVM's and Intel's OpenMP runtimes" "$ompt_folder" "install libomp-dev, or give --with-ompt=FOLDER"
report "counters" "$have_papi" "install libpapi-dev"
report "traces" "$have_otf2" "install libotf2-trace-dev"
report "history and completion at the prompt" "$have_libedit" "install libedit-dev"
report "Rust's names" "$have_libiberty" "install libiberty-dev"
report "unit tests" "$have_cmocka" "install libcmocka-dev"
