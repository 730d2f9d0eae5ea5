# Uses the peer the way that the game's build does.
cmake_minimum_required(VERSION 3.15)
project(game LANGUAGES CXX C)
set(CMAKE_CXX_STANDARD 17)

add_subdirectory(../.. isle_lan)
add_executable(game game.cpp)
target_include_directories(game PRIVATE . ..)
target_compile_options(game PRIVATE -Wall -Wextra -pedantic -Werror)
target_link_libraries(game PRIVATE isle_lan::isle_lan)
