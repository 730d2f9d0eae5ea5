cmake_minimum_required(VERSION 3.15)
project(isle_lan LANGUAGES C)

add_library(isle_lan STATIC
  src/describe.c
  src/discovery.c
  src/dns_parse.c
  src/dns_write.c
  src/game_receive.c
  src/game_send.c
  src/isle_lan.c
  src/link.c
  src/link_receive.c
  src/link_send.c
  src/pool.c
  src/protocol.c
  src/room.c
  src/room_dial.c
  src/room_follow.c
  src/room_host.c
  src/room_leave.c
  src/room_path.c
  src/room_peers.c
  src/room_review.c
  src/room_send.c
  src/room_signal.c
  src/room_stream.c
  src/sockets.c
  src/wire_control.c
  src/wire_packet.c
  src/wire_signal.c
)
add_library(isle_lan::isle_lan ALIAS isle_lan)
target_include_directories(isle_lan PUBLIC src/include)
set_target_properties(isle_lan PROPERTIES C_STANDARD 99 C_STANDARD_REQUIRED ON)

if(VITA)
  target_sources(isle_lan PRIVATE src/platform_vita.c)
  target_link_libraries(isle_lan PUBLIC SceNet_stub SceNetCtl_stub SceSysmodule_stub)
elseif(WIN32)
  target_sources(isle_lan PRIVATE src/platform_windows.c)
  target_link_libraries(isle_lan PUBLIC ws2_32)
else()
  target_sources(isle_lan PRIVATE src/platform_posix.c)
endif()
