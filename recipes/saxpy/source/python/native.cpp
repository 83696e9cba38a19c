#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <saxpy.h>

#include <array>

namespace {

PyObject* saxpy_into(PyObject* /*module*/, PyObject* arguments) {
    float a = 0;
    Py_buffer x;
    Py_buffer y;
    if (PyArg_ParseTuple(arguments, "fy*w*", &a, &x, &y) == 0) return nullptr;
    const bool same_length = x.len == y.len;
    if (same_length) saxpy(x.len / sizeof(float), a, static_cast<const float*>(x.buf), static_cast<float*>(y.buf));
    PyBuffer_Release(&x);
    PyBuffer_Release(&y);
    if (!same_length) return PyErr_Format(PyExc_ValueError, "x and y differ in length");
    Py_RETURN_NONE;
}

PyObject* device(PyObject* /*module*/, PyObject* /*arguments*/) { return PyUnicode_FromString(saxpy_device()); }

std::array<PyMethodDef, 3> functions{{{"saxpy_into", saxpy_into, METH_VARARGS, "Adds a * x to y."},
                                      {"device", device, METH_NOARGS, "'GPU' or 'CPU'."},
                                      {}}};

PyModuleDef definition{
    PyModuleDef_HEAD_INIT, "_native", nullptr, 0, functions.data(), nullptr, nullptr, nullptr, nullptr};

}  // namespace

// NOLINTNEXTLINE(bugprone-reserved-identifier): Python looks for this name.
PyMODINIT_FUNC PyInit__native() { return PyModule_Create(&definition); }
