/* Marks what the shared library exports. Both the C and the C++ headers use it. */
#ifndef RESCP_EXPORT_H
#define RESCP_EXPORT_H

#if defined(_WIN32) && defined(RESCP_BUILDS_SHARED)
#define RESCP_API __declspec(dllexport)
#define RESCP_INTERNAL
#elif defined(__GNUC__) && !defined(_WIN32)
#define RESCP_API __attribute__((visibility("default")))
#define RESCP_INTERNAL __attribute__((visibility("hidden")))
#else
#define RESCP_API
#define RESCP_INTERNAL
#endif

#endif
