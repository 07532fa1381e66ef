cmake_minimum_required(VERSION 3.22)
project(my-suite LANGUAGES CXX)

find_package(assay REQUIRED)
assay_add_program(my-suite SOURCES cube.cpp silu.cpp KERNELS cube.cl cube.cu silu.cl)
